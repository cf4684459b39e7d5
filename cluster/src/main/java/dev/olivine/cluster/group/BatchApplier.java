package dev.olivine.cluster.group;

import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.protocol.ProtocolException;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;
import dev.olivine.server.ClusterNode;
import dev.olivine.server.dispatch.runner.ApplyException;
import dev.olivine.server.dispatch.runner.EffectApplier;
import dev.olivine.server.engine.Engine;

import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** Runs a group's committed batches against its database. One thread at a time may use it. */
final class BatchApplier {
    private final int group;

    private final Engine live;
    private final long maxBytes;
    private final EffectApplier applier;
    private final List<ByteString> chunks = new ArrayList<>();
    private final RequestReader reader = RequestReader.forLog();

    private long term = -1;
    private long nextSequence;

    BatchApplier(int group, int database, ClusterNode.Host host) {
        this.group = group;

        this.live = host.engine();

        this.maxBytes = host.heap().loadBytes();
        this.applier = host.appliers().get();
        applier.select(database);
        applier.lookAheadIn(reader);
    }

    /** Returns whether the database is as some entry left it, with no batch half received. */
    boolean isBetweenBatches() {
        return chunks.isEmpty();
    }

    /** Drops any partial batch, and accepts any sequence number next. */
    void reset() {
        chunks.clear();
        term = -1;
    }

    /** Takes the next entry of the log, whose data is null if it is Ratis's own. */
    void accept(long entryTerm, @Nullable ByteString data) throws IOException {
        if (entryTerm != term) {
            chunks.clear();
        }
        BatchEntry chunk = data == null ? null : BatchEntry.read(data);
        if (chunk == null || chunk.term() != entryTerm) {
            return;
        } else if (entryTerm == term && chunk.sequence() != nextSequence) {
            throw failure("has a gap in term " + term + " before chunk " + chunk.sequence());
        }
        term = entryTerm;
        nextSequence = chunk.sequence() + 1;
        chunks.add(chunk.commands());
        if (chunk.endsBatch()) {
            runBatch();
        }
    }

    private void runBatch() throws IOException {
        live.limit().awaitSnapshot(0);
        try {
            for (ByteString chunk : chunks) {
                for (InputStream in = chunk.newInput(); in.available() > 0; ) {
                    reader.fill(in);
                    for (Request request = reader.next();
                            request != null;
                            request = reader.next()) {

                        var _ = applier.apply(request);
                    }
                }
            }
        } catch (ProtocolException e) {
            throw failure("cannot be read: " + e.reply());
        } catch (ApplyException e) {
            throw failure(
                    "has a command, %s, that fails with %s"
                            .formatted(e.request().text(0, 32), e.getMessage()));
        } finally {
            applier.abandonTransaction();
            chunks.clear();
        }
        if (live.keyspace().usedBytes() > maxBytes) {
            throw new HeapFullException(maxBytes);
        }
    }

    private DataException failure(String what) {
        return new DataException("The log of " + ClusterPlan.nameOf(group) + " " + what);
    }
}
