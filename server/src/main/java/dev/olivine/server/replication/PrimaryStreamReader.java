package dev.olivine.server.replication;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.log.EffectLog;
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

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;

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
    private final MemoryReclaimer reclaimer;
    private final ReplicationProgress progress;
    private final RequestReader reader;
    private final StreamPosition start;
    private long readOffset;
    private long appliedOffset;

    /** The log positions of the units since the stream's position last moved. */
    private LongStream.Builder logPositions = LongStream.builder();

    /**
     * Prepares to go on from the position that was reached.
     *
     * @param reclaimer keeps values on disk within {@code maxmemory}, which the applier ignores
     */
    PrimaryStreamReader(
            EffectApplier applier,
            MemoryAllowance allowance,
            EffectLog log,
            MemoryReclaimer reclaimer,
            ReplicationProgress progress) {
        this.applier = applier;
        this.log = log;
        this.reclaimer = reclaimer;
        this.progress = progress;
        start = progress.position;
        readOffset = start.offset();
        appliedOffset = start.offset();
        reader = RequestReader.forClient(RequestLimits.NONE, allowance);
        applier.lookAheadIn(reader);
        applier.select(start.database());
    }

    /** Goes on until it throws. */
    void follow(InputStream in, Runnable acknowledge, CompletableFuture<?> stopped)
            throws IOException {
        applier.stopPausingAt(stopped);
        try {
            while (true) {
                readOffset += reader.fill(in);
                progress.readOffset = readOffset;
                if (applyArrived()) {
                    acknowledge.run();
                }
                reclaimer.makeRoom(0);
            }
        } catch (ProtocolException e) {
            throw new ReplicationHaltedException(
                    "its stream cannot be read after offset " + appliedOffset + ": " + e.reply());
        } finally {
            applier.abandonTransaction();
        }
    }

    /** Returns whether the primary asked for an acknowledgement. */
    private boolean applyArrived() throws IOException, ProtocolException {
        boolean asked = false;
        try {
            for (Request request = reader.next(); request != null; request = reader.next()) {
                if (request.is(
                        0, "replconf")) { // It is part of the link's protocol, and no command.
                    asked |= request.count() > 1 && request.is(1, "getack");
                } else {
                    logPositions.add(applier.apply(request));
                }
                if (!applier.isQueueing()) {
                    appliedOffset = readOffset - reader.buffered();
                }
            }
        } catch (ApplyException e) {
            throw e.isPassing()
                    ? new IOException(e.getMessage())
                    : halt(e.request(), String.valueOf(e.getMessage()));
        } finally {
            advance();
        }
        return asked;
    }

    private void advance() throws IOException {
        long[] positions = logPositions.build().toArray();
        logPositions = LongStream.builder();
        log.await(Arrays.stream(positions).max().orElse(0));
        if (!Arrays.stream(positions).allMatch(log::isKept)) {
            progress.restartAt(StreamPosition.NONE);
            throw new IOException(
                    "the append-only file failed, and some of its writes were undone");
        }
        progress.position = new StreamPosition(start.history(), appliedOffset, applier.database());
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
}
