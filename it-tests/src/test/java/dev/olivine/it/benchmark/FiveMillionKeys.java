package dev.olivine.it.benchmark;

import dev.olivine.it.benchmark.Rig.Place;

import java.io.IOException;
import java.time.InstantSource;

/** One server's life with five million keys of 16 + 64 bytes: its memory, waits and restarts. */
final class FiveMillionKeys {
    private static final String SECTION = "five million";
    private static final int KEYS = 5_000_000;
    private static final String AT_RANDOM = "-P 16 --duration 2 -r " + KEYS;

    /** Long enough to give every key its deadline. */
    private static final long EXPIRE_IN_MILLIS = 12_000;

    /** The peers' allocator gives memory back over ten seconds. */
    private static final long AFTER_FLUSH_MILLIS = 10_000;

    private final Rig rig;
    private final Instance server;
    private final Table<Double> figures;
    private final Table<Load.Result> waits;

    private FiveMillionKeys(
            Rig rig, Instance server, Table<Double> figures, Table<Load.Result> waits) {
        this.rig = rig;
        this.server = server;
        this.figures = figures;
        this.waits = waits;
    }

    static void measure(Rig rig) throws IOException, InterruptedException {
        if (!rig.wants(SECTION, "")) {
            return;
        }
        Table<Double> figures = new Table<>();
        Table<Load.Result> waits = new Table<>();
        for (int round = 1; round <= rig.rounds; round++) {
            System.err.printf("%s: round %d of %d%n", SECTION, round, rig.rounds);
            for (Product product : Rig.inTurn(rig.products(), round)) {
                try (Instance server =
                        new Instance(rig, product, Place.SERVERS_CORE, Instance.EVERYSEC)) {
                    new FiveMillionKeys(rig, server, figures, waits).live();
                }
            }
        }
        Footprints.print(SECTION, figures);
        Table.printLatencies(SECTION, waits);
    }

    private void live() throws IOException, InterruptedException {
        load("SET in a new server's first second", "-t set -P 16 --duration 1 -r " + KEYS);
        load("SET while the table grows", "-t set -P 16 --sequential -r %d -n %<d".formatted(KEYS));
        server.settle();
        note("Five million keys, MB", Proc.residentMegabytes(server.pid()));
        rewriteUnderLoad();
        expireAll();
        Load.forEachKey(KEYS, "-t set").run(rig, server);
        restart("Restart as they were written, seconds");
        server.beginRewrite();
        restart("Restart after a rewrite, seconds");
        server.ask("FLUSHALL");
        Thread.sleep(AFTER_FLUSH_MILLIS);
        note("Ten seconds after FLUSHALL, MB", Proc.residentMegabytes(server.pid()));
    }

    private void rewriteUnderLoad() throws IOException, InterruptedException {
        double before = Proc.residentMegabytes(server.pid());
        Proc.forgetPeak(server.pid());
        server.beginRewrite();
        long begun = server.persistence("aof_rewrites");
        do {
            load("SET during a rewrite", "-t set " + AT_RANDOM);
        } while (server.isRewriting() && server.persistence("aof_rewrites") <= begun + 1);
        double copied = server.persistence("aof_last_cow_size") / (double) (1 << 20);
        double added = Proc.peakMegabytes(server.pid()) + copied - before;
        note("Added by a rewrite under load, %", 100 * added / before);
    }

    private void expireAll() throws IOException, InterruptedException {
        long deadline = InstantSource.system().millis() + EXPIRE_IN_MILLIS;
        Load.forEachKey(KEYS, "PEXPIREAT key:__rand_int__ " + deadline).run(rig, server);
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
        server.restart(Place.ANYWHERE);
        if (server.keys() != KEYS) {
            throw new IOException(
                    server.product.title() + " came back with " + server.keys() + " keys");
        }
        note(row, server.startMillis() / 1e3);
    }

    private void load(String row, String arguments) throws IOException, InterruptedException {
        waits.add(row, server.product, Load.of(arguments).run(rig, server));
    }

    private void note(String row, double figure) {
        figures.add(row, server.product, figure);
    }
}
