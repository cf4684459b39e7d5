package dev.olivine.server.frontend.network;

import dev.olivine.server.session.SchedulerFairness;

import java.io.IOException;
import java.io.InputStream;

/**
 * Polls a connection's socket for a moment after a reply, before its thread blocks in a read.
 *
 * <p>A read that finds nothing parks, and is woken through two other threads. That takes longer
 * than a client on the same machine needs to send its next request. Polling gives way to any thread
 * that waits for a carrier, and each miss doubles the number of reads that go without it. So a
 * client that is slow or far away costs next to nothing, and an idle one nothing.
 */
final class InputPolling {
    private static final long POLL_NANOS = 50_000;

    private static final int MAX_SKIPPED_READS = 1024;

    private final InputStream in;
    private final SchedulerFairness fairness;
    private int readsToSkip;
    private int skipAfterMiss;

    InputPolling(InputStream in, SchedulerFairness fairness) {
        this.in = in;
        this.fairness = fairness;
    }

    /** Returns when input has arrived, or polling for it no longer pays. */
    void poll(long repliedNanos) throws IOException {
        if (readsToSkip > 0) {
            readsToSkip--;
            return;
        }
        if (System.nanoTime() - repliedNanos > POLL_NANOS) {
            return; // Other connections have run meanwhile, so the input is probably there.
        }
        while (in.available() == 0) {
            long now = System.nanoTime();
            if (now - repliedNanos > POLL_NANOS) {
                readsToSkip = skipAfterMiss;
                skipAfterMiss = Math.min(2 * skipAfterMiss + 1, MAX_SKIPPED_READS);
                return;
            }
            fairness.yieldIfAnyWaits(now);
        }
        skipAfterMiss /= 2;
    }
}
