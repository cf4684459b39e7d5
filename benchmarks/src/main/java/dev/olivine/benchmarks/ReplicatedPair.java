package dev.olivine.benchmarks;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A primary on the servers' core, and a new replica of the same product on the clients' core.
 * Closing it ends only the replica.
 */
final class ReplicatedPair implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final long POLL_MILLIS = 20;

    /**
     * How long a full sync took, and the most memory that the primary had over what it had before.
     */
    record FullSyncCost(double seconds, double memoryGrowth) {}

    final MeasuredServer primary;
    final MeasuredServer replica;

    ReplicatedPair(BenchmarkSetup setup, MeasuredServer primary, boolean logged)
            throws IOException, InterruptedException {
        this.primary = primary;
        this.replica =
                new MeasuredServer(setup, primary.product, CpuPinning.CLIENTS_CORE, flags(logged));
    }

    /** Returns the settings of either end. */
    static List<String> flags(boolean logged) {
        List<String> flags =
                new ArrayList<>(logged ? MeasuredServer.EVERYSEC : MeasuredServer.NO_AOF);
        flags.addAll(
                List.of("--auto-aof-rewrite-percentage", "0", "--repl-diskless-sync-delay", "0"));
        return flags;
    }

    /** Has the replica follow, and returns once its link is up and it counts the primary's keys. */
    FullSyncCost sync() throws IOException, InterruptedException {
        double before = ProcessCounters.residentMegabytesWithForks(primary.pid());
        double peak = before;
        String keys = primary.ask("DBSIZE");
        try (Socket socket = replica.connect()) {
            long start = System.nanoTime();
            replica.exchange(socket, "REPLICAOF 127.0.0.1 " + primary.port);
            // ROLE ends with the offset, which is -1 until the link is up.
            for (int polls = 0; replica.exchange(socket, "ROLE").equals(":-1"); polls++) {
                pause(start);
                if (polls % 10 == 0) { // Counting a fork's pages takes milliseconds.
                    peak =
                            Math.max(
                                    peak,
                                    ProcessCounters.residentMegabytesWithForks(primary.pid()));
                }
            }
            if (!replica.exchange(socket, "DBSIZE").equals(":" + keys)) {
                throw new IOException(primary.product.title() + "'s replica lacks keys");
            }
            return new FullSyncCost((System.nanoTime() - start) / 1e9, peak / before - 1);
        }
    }

    /** Waits until the replica has all writes so far. It throws if that took another full sync. */
    void catchUp() throws IOException, InterruptedException {
        long offset = field(primary, "replication", "master_repl_offset");
        long start = System.nanoTime();
        while (Long.parseLong(replica.ask("ROLE")) < offset) {
            pause(start);
        }
        if (field(primary, "stats", "sync_full") > 1) {
            throw new IOException(primary.product.title() + "'s replica did not keep up");
        }
    }

    @Override
    public void close() throws IOException {
        replica.close();
    }

    private void pause(long startNanos) throws IOException, InterruptedException {
        if (System.nanoTime() - startNanos > PATIENCE.toNanos()) {
            throw new IOException(primary.product.title() + "'s replica is stuck");
        }
        Thread.sleep(POLL_MILLIS);
    }

    private static long field(MeasuredServer server, String section, String name)
            throws IOException {
        Matcher line =
                Pattern.compile("\n" + name + ":(\\d+)").matcher(server.ask("INFO " + section));
        if (!line.find()) {
            throw new IOException(server.product.title() + " does not report " + name);
        }
        return Long.parseLong(line.group(1));
    }
}
