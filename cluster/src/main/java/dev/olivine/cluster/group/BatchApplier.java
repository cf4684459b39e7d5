package dev.olivine.cluster.group;

import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.log.CacheWarmer;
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
    private final int database;
    private final Engine live;
    private final long maxBytes;
    private final EffectApplier applier;
    private final List<ByteString> pieces = new ArrayList<>();
    private final RequestReader reader = RequestReader.forLog();
    private final CacheWarmer warmer;
    private long term = -1;
    private long nextSequence;

    BatchApplier(int group, int database, ClusterNode.Host host) {
        this.group = group;
        this.database = database;
        this.live = host.engine();
        this.warmer = new CacheWarmer(reader, live.keyspace());
        this.maxBytes = host.heap().loadBytes();
        this.applier = host.appliers().get();
        applier.select(database);
    }

    /** Whether the database is as some entry left it, with no batch half received. */
    boolean isBetweenBatches() {
        return pieces.isEmpty();
    }

    /** Drops a batch that will never be whole, and no longer expects any piece in particular. */
    void reset() {
        pieces.clear();
        term = -1;
    }

    /** Takes the next entry of the log, whose data is null if it is Ratis's own. */
    void accept(long entryTerm, @Nullable ByteString data) throws IOException {
        if (entryTerm != term) {
            pieces.clear();
        }
        BatchEntry piece = data == null ? null : BatchEntry.read(data);
        if (piece == null || piece.term() != entryTerm) {
            return;
        } else if (entryTerm == term && piece.sequence() != nextSequence) {
            throw failure("has a gap in term " + term + " before piece " + piece.sequence());
        }
        term = entryTerm;
        nextSequence = piece.sequence() + 1;
        pieces.add(piece.commands());
        if (piece.endsBatch()) {
            runBatch();
        }
    }

    private void runBatch() throws IOException {
        live.limit().awaitSnapshot(0);
        try {
            for (ByteString piece : pieces) {
                for (InputStream in = piece.newInput(); in.available() > 0; ) {
                    reader.fill(in);
                    for (Request request = reader.next();
                            request != null;
                            request = reader.next()) {
                        warmer.before(request, database);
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
            pieces.clear();
        }
        if (live.keyspace().usedBytes() > maxBytes) {
            throw new HeapFullException(maxBytes);
        }
    }

    private DataException failure(String what) {
        return new DataException("The log of " + ClusterPlan.nameOf(group) + " " + what);
    }
}
