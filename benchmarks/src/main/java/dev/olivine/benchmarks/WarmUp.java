package dev.olivine.benchmarks;

import java.io.IOException;
import java.time.Duration;

/**
 * Warms a server up for no longer than it needs. Short bursts of load alternate with pauses in
 * which the JIT compiler has the core to itself, until the bursts give it nothing more to compile.
 * A peer has no compiler, and so gets one burst.
 */
final class WarmUp {
    private static final int QUIET_BURSTS = 2;
    private static final long POLL_MILLIS = 10;
    private static final double QUIET_SECONDS = 0.003;

    /** A short run of the load. */
    interface Burst {
        void run() throws IOException, InterruptedException;
    }

    private WarmUp() {}

    static void run(MeasuredServer server, Duration limit, Burst burst)
            throws IOException, InterruptedException {
        if (server.product != ServerProduct.OLIVINE) {
            burst.run();
            return;
        }
        long deadline = System.nanoTime() + limit.toNanos();
        for (int quiet = 0; quiet < QUIET_BURSTS && System.nanoTime() - deadline < 0; ) {
            CpuSnapshot before = server.cpu();
            burst.run();
            boolean compiled = server.cpu().compilerSecondsSince(before) > QUIET_SECONDS;
            quiet = compiled ? 0 : quiet + 1;
            if (compiled) {
                awaitCompiler(server);
            }
        }
    }

    /** Waits until the compiler is idle, so that it takes nothing from the next server's turn. */
    static void awaitCompiler(MeasuredServer server) throws IOException, InterruptedException {
        if (server.product != ServerProduct.OLIVINE) {
            return;
        }
        CpuSnapshot before;
        do {
            before = server.cpu();
            Thread.sleep(POLL_MILLIS);
        } while (server.cpu().compilerSecondsSince(before) > QUIET_SECONDS / 3);
    }
}
