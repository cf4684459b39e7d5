package dev.olivine.it.benchmark;

import dev.olivine.it.benchmark.Rig.Place;

import java.io.IOException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What an empty server takes, and one with small collections. */
final class Footprints {
    private static final int FIELDS = 10;
    private static final long IDLE_MILLIS = 3000;

    private Footprints() {}

    static void start(Rig rig) throws IOException, InterruptedException {
        if (!rig.wants("start", "")) {
            return;
        }
        Table<Double> table = new Table<>();
        for (int round = 0; round < rig.rounds; round++) {
            for (Product product : Rig.inTurn(rig.products(), round)) {
                try (Instance server =
                        new Instance(rig, product, Place.ANYWHERE, Instance.EVERYSEC)) {
                    table.add("Launch to first reply, ms", product, server.startMillis());
                    Thread.sleep(IDLE_MILLIS);
                    table.add("Idle, MB", product, Proc.residentMegabytes(server.pid()));
                }
            }
        }
        print("start", table);
    }

    static void smallCollections(Rig rig) throws IOException, InterruptedException {
        if (!rig.wants("small collections", "")) {
            return;
        }
        Table<Double> table = new Table<>();
        for (int round = 0; round < rig.rounds; round++) {
            for (Product product : Rig.inTurn(rig.products(), round)) {
                table.add(
                        "A million hashes of ten fields, MB",
                        product,
                        megabytesAfter(rig, product, "HSET", "field:%d value:%<010d"));
                table.add(
                        "A million sorted sets of ten members, MB",
                        product,
                        megabytesAfter(rig, product, "ZADD", "%d member:%<09d"));
            }
        }
        print("small collections", table);
    }

    static void print(String section, Table<Double> table) {
        table.print(
                section + ": the median (lowest-highest). Memory is RSS.",
                samples -> Table.spread(samples, Double::doubleValue));
    }

    private static double megabytesAfter(Rig rig, Product product, String command, String element)
            throws IOException, InterruptedException {
        String elements =
                IntStream.range(0, FIELDS)
                        .mapToObj(element::formatted)
                        .collect(Collectors.joining(" "));
        try (Instance server = new Instance(rig, product, Place.SERVERS_CORE, Instance.NO_AOF)) {
            Load.forEachKey(1_000_000, command + " key:__rand_int__ " + elements).run(rig, server);
            return Proc.residentMegabytes(server.pid());
        }
    }
}
