package dev.olivine.server.replication.replica;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.backlog.ReplicationStream;
import dev.olivine.persistence.backlog.ReplicationStream.StreamSource;
import dev.olivine.persistence.backlog.StreamPosition;
import dev.olivine.persistence.log.EffectLog;
import dev.olivine.persistence.log.Effects;
import dev.olivine.persistence.log.FollowedPosition;
import dev.olivine.protocol.InlineSyntax;
import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.protocol.ProtocolException;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestLimits;
import dev.olivine.protocol.RequestReader;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.runner.ApplyException;
import dev.olivine.server.dispatch.runner.EffectApplier;
import dev.olivine.server.engine.MemoryReclaimer;
import dev.olivine.storage.UserData;

import org.jspecify.annotations.Nullable;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;

/**
 * Reads a primary's stream, gives its commands to an {@link EffectApplier}, and keeps the position.
 *
 * <p>The position moves from the end of one unit to the end of another, and only once the log has
 * them. A transaction that is cut off has only been queued, and is asked for again from its start.
 */
final class PrimaryStreamReader {
    private static final int MAX_SHOWN_BYTES = 64;

    private final EffectApplier applier;
    private final EffectLog log;
    private final ReplicationStream stream;
    private final MemoryReclaimer reclaimer;
    private final ReplicationProgress progress;
    private final RequestReader reader;
    private final StreamPosition start;
    private long readOffset;
    private long appliedOffset;

    private long publishedOffset;
    private long logPosition;

    /** No effect, but the position of a batch's end, which the log must keep even after a PING. */
    private final Effects batchEnd = new Effects();

    private final FollowedPosition batchEndPosition = new FollowedPosition();

    /**
     * Prepares to go on from a position.
     *
     * @param reclaimer keeps values on disk within {@code maxmemory}, which the applier ignores
     */
    PrimaryStreamReader(
            EffectApplier applier,
            MemoryAllowance allowance,
            Persistence persistence,
            MemoryReclaimer reclaimer,
            ReplicationProgress progress,
            StreamPosition start) {
        this.applier = applier;
        this.log = persistence.log();
        this.stream = persistence.replication().stream();
        this.reclaimer = reclaimer;
        this.progress = progress;
        this.start = start;
        batchEnd.setFollowed(batchEndPosition);
        publishedOffset = start.offset();
        readOffset = start.offset();
        appliedOffset = start.offset();
        reader = RequestReader.forClient(RequestLimits.NONE, allowance);
        applier.lookAheadIn(reader);
        applier.select(start.database());
    }

    /** Goes on until it throws. */
    void follow(InputStream in, OffsetAcknowledger acknowledger, CompletableFuture<?> stopped)
            throws IOException {
        applier.stopPausingAt(stopped);
        InputStream kept = new KeptInput(in);
        try {
            while (true) {
                readOffset += reader.fill(kept);
                progress.readOffset = readOffset;
                AckRequest asked = applyArrived();
                if (asked == AckRequest.SYNCED) {
                    acknowledger.acknowledgeAndSync();
                } else if (asked == AckRequest.APPLIED) {
                    acknowledger.acknowledge();
                }
                reclaimer.makeRoom(0);
            }
        } catch (ProtocolException e) {
            if (e.isOutOfMemory()) {
                throw new FullSyncNeededException(appliedOffset);
            }
            throw new ReplicationHaltedException(
                    "its stream cannot be read after offset " + appliedOffset + ": " + e.reply());
        } finally {
            applier.abandonTransaction();
            stream.discardUnpublished();
        }
    }

    /** Returns the most that the primary asked to have acknowledged, or null. */
    private @Nullable AckRequest applyArrived() throws IOException, ProtocolException {
        AckRequest asked = null;
        try {
            for (Request request = reader.next(); request != null; request = reader.next()) {
                // REPLCONF is part of the link's protocol, and no command.
                if (request.is(0, "replconf")) {
                    if (asked != AckRequest.SYNCED
                            && request.count() > 1
                            && request.is(1, "getack")) {
                        asked = AckRequest.of(request);
                    }
                } else {
                    logPosition =
                            Math.max(
                                    logPosition,
                                    applier.applyFromStream(
                                            request, readOffset - reader.buffered()));
                }
                if (!applier.isQueueing()) {
                    appliedOffset = readOffset - reader.buffered();
                }
            }
        } catch (ApplyException e) {
            if (e.isTooLarge()) {
                throw new FullSyncNeededException(appliedOffset);
            }
            throw e.isPassing()
                    ? new IOException(e.getMessage())
                    : halt(e.request(), String.valueOf(e.getMessage()));
        } finally {
            applier.publishCounts();
            advance();
        }
        return asked;
    }

    private void advance() throws IOException {
        if (appliedOffset == publishedOffset) {
            return;
        }
        batchEndPosition.set(appliedOffset, applier.database());
        log.await(Math.max(logPosition, log.appendMessages(batchEnd)));
        if (stream.source() != StreamSource.PRIMARY) {
            throw new IOException(
                    "the append-only file failed, and some of its writes were undone");
        }
        stream.publish(new StreamPosition(start.id(), appliedOffset, applier.database()));
        publishedOffset = appliedOffset;
    }

    private ReplicationHaltedException halt(Request request, String cause) {
        String key =
                request.count() > 1
                        ? " (argument " + UserData.quote(Arguments.word(request, 1)) + ")"
                        : "";
        return new ReplicationHaltedException(
                "its command %s%s after offset %d cannot be applied: %s"
                        .formatted(
                                InlineSyntax.quote(
                                        request.text(0, MAX_SHOWN_BYTES).getBytes(ISO_8859_1)),
                                key,
                                appliedOffset,
                                cause));
    }

    /** Copies what is read to the backlog, for the replicas behind this one and for a failover. */
    private final class KeptInput extends FilterInputStream {
        KeptInput(InputStream in) {
            super(in);
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            int count = super.read(bytes, offset, length);
            stream.receive(bytes, offset, count);
            return count;
        }
    }
}
