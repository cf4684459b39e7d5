package dev.olivine.benchmarks;

import dev.olivine.benchmarks.BenchmarkSetup.CpuPinning;

import java.io.IOException;
import java.time.InstantSource;

/** One server's life with five million keys of 16 + 64 bytes: its memory, waits and restarts. */
final class FiveMillionKeysSection {
    private static final String SECTION = "five million";
    private static final int KEYS = 5_000_000;
    private static final String AT_RANDOM = "-P 16 --duration 2 -r " + KEYS;

    /** Long enough to give every key its deadline. */
    private static final long EXPIRE_IN_MILLIS = 12_000;

    /** The peers' allocator gives memory back over ten seconds. */
    private static final long AFTER_FLUSH_MILLIS = 10_000;

    private final BenchmarkSetup setup;
    private final MeasuredServer server;
    private final ResultTable<Double> figures;
    private final ResultTable<LoadGenerator.LoadResult> waits;

    private FiveMillionKeysSection(
            BenchmarkSetup setup,
            MeasuredServer server,
            ResultTable<Double> figures,
            ResultTable<LoadGenerator.LoadResult> waits) {
        this.setup = setup;
        this.server = server;
        this.figures = figures;
        this.waits = waits;
    }

    static void measure(BenchmarkSetup setup) throws IOException, InterruptedException {
        if (!setup.wants(SECTION, "")) {
            return;
        }
        ResultTable<Double> figures = new ResultTable<>();
        ResultTable<LoadGenerator.LoadResult> waits = new ResultTable<>();
        for (int round = 1; round <= setup.rounds; round++) {
            System.err.printf("%s: round %d of %d%n", SECTION, round, setup.rounds);
            for (ServerProduct product : BenchmarkSetup.inTurn(setup.products(), round)) {
                try (MeasuredServer server =
                        new MeasuredServer(
                                setup, product, CpuPinning.SERVERS_CORE, MeasuredServer.EVERYSEC)) {
                    new FiveMillionKeysSection(setup, server, figures, waits).live();
                }
            }
        }
        FootprintSections.print(SECTION, figures);
        ResultTable.printLatencies(SECTION, waits);
    }

    private void live() throws IOException, InterruptedException {
        load("SET in a new server's first second", "-t set -P 16 --duration 1 -r " + KEYS);
        load("SET while the table grows", "-t set -P 16 --sequential -r %d -n %<d".formatted(KEYS));
        server.settle();
        note("Five million keys, MB", ProcessCounters.residentMegabytes(server.pid()));
        rewriteUnderLoad();
        expireAll();
        LoadGenerator.forEachKey(KEYS, "-t set").run(setup, server);
        restart("Restart as they were written, seconds");
        server.beginRewrite();
        restart("Restart after a rewrite, seconds");
        server.ask("FLUSHALL");
        Thread.sleep(AFTER_FLUSH_MILLIS);
        note("Ten seconds after FLUSHALL, MB", ProcessCounters.residentMegabytes(server.pid()));
    }

    private void rewriteUnderLoad() throws IOException, InterruptedException {
        double before = ProcessCounters.residentMegabytes(server.pid());
        ProcessCounters.forgetPeak(server.pid());
        server.beginRewrite();
        long begun = server.persistence("aof_rewrites");
        do {
            load("SET during a rewrite", "-t set " + AT_RANDOM);
        } while (server.isRewriting() && server.persistence("aof_rewrites") <= begun + 1);
        double copied = server.persistence("aof_last_cow_size") / (double) (1 << 20);
        double added = ProcessCounters.peakMegabytes(server.pid()) + copied - before;
        note("Added by a rewrite under load, %", 100 * added / before);
    }

    private void expireAll() throws IOException, InterruptedException {
        long deadline = InstantSource.system().millis() + EXPIRE_IN_MILLIS;
        LoadGenerator.forEachKey(KEYS, "PEXPIREAT key:__rand_int__ " + deadline).run(setup, server);
        Thread.sleep(Math.max(deadline - InstantSource.system().millis(), 0));
        do {
            load("GET while all expire at once", "-t get " + AT_RANDOM);
        } while (server.keys() > 0);
        note(
                "All expire at once, seconds until none is left",
                (InstantSource.system().millis() - deadline) / 1e3);
    }

    /** On every core, since no client is there to need one. */
    private void restart(String row) throws IOException, InterruptedException {
        server.settle();
        server.restart(CpuPinning.ANYWHERE);
        if (server.keys() != KEYS) {
            throw new IOException(
                    server.product.title() + " came back with " + server.keys() + " keys");
        }
        note(row, server.startMillis() / 1e3);
    }

    private void load(String row, String arguments) throws IOException, InterruptedException {
        waits.add(row, server.product, LoadGenerator.of(arguments).run(setup, server));
    }

    private void note(String row, double figure) {
        figures.add(row, server.product, figure);
    }
}
