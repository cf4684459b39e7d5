package dev.olivine.server.dispatch.runner;

import dev.olivine.server.telemetry.CoarseClock;

import java.util.function.LongSupplier;

/**
 * Lets the requests of a busy pipeline share a reading of the clock.
 *
 * <p>A reading serves only requests that had arrived before it was made. So a request's time always
 * lies between its sending and its reply, and no key gets less than its TTL. A reading also lasts
 * only to the next tick of the {@link CoarseClock}, so that a slow command or a wait ends it.
 */
final class PipelineClock {
    private final LongSupplier tickNumber;
    private long readInTick = CoarseClock.STOPPED;

    PipelineClock(LongSupplier tickNumber) {
        this.tickNumber = tickNumber;
    }

    /** Returns whether the clock must be read. If so, the caller must read it now. */
    boolean needsReading() {
        long tick = tickNumber.getAsLong();
        boolean isFresh = tick == readInTick && tick != CoarseClock.STOPPED;
        readInTick = tick;
        return !isFresh;
    }

    /** Must be called before more requests are received. */
    void endBatch() {
        readInTick = CoarseClock.STOPPED;
    }
}
