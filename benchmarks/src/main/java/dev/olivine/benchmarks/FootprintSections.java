package dev.olivine.benchmarks;

import dev.olivine.benchmarks.BenchmarkSetup.CpuPinning;

import java.io.IOException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What an empty server takes, and one with small collections. */
final class FootprintSections {
    private static final int FIELDS = 10;
    private static final long IDLE_MILLIS = 3000;

    private FootprintSections() {}

    static void start(BenchmarkSetup setup) throws IOException, InterruptedException {
        if (!setup.wants("start", "")) {
            return;
        }
        ResultTable<Double> table = new ResultTable<>();
        for (int round = 0; round < setup.rounds; round++) {
            for (ServerProduct product : BenchmarkSetup.inTurn(setup.products(), round)) {
                try (MeasuredServer server =
                        new MeasuredServer(
                                setup, product, CpuPinning.ANYWHERE, MeasuredServer.EVERYSEC)) {
                    table.add("Launch to first reply, ms", product, server.startMillis());
                    Thread.sleep(IDLE_MILLIS);
                    table.add("Idle, MB", product, ProcessCounters.residentMegabytes(server.pid()));
                }
            }
        }
        print("start", table);
    }

    static void smallCollections(BenchmarkSetup setup) throws IOException, InterruptedException {
        if (!setup.wants("small collections", "")) {
            return;
        }
        ResultTable<Double> table = new ResultTable<>();
        for (int round = 0; round < setup.rounds; round++) {
            for (ServerProduct product : BenchmarkSetup.inTurn(setup.products(), round)) {
                table.add(
                        "A million hashes of ten fields, MB",
                        product,
                        megabytesAfter(setup, product, "HSET", "field:%d value:%<010d"));
                table.add(
                        "A million sorted sets of ten members, MB",
                        product,
                        megabytesAfter(setup, product, "ZADD", "%d member:%<09d"));
            }
        }
        print("small collections", table);
    }

    static void print(String section, ResultTable<Double> table) {
        table.print(
                section + ": the median (lowest-highest). Memory is RSS.",
                samples -> ResultTable.spread(samples, Double::doubleValue));
    }

    private static double megabytesAfter(
            BenchmarkSetup setup, ServerProduct product, String command, String element)
            throws IOException, InterruptedException {
        String elements =
                IntStream.range(0, FIELDS)
                        .mapToObj(element::formatted)
                        .collect(Collectors.joining(" "));
        try (MeasuredServer server =
                new MeasuredServer(
                        setup, product, CpuPinning.SERVERS_CORE, MeasuredServer.NO_AOF)) {
            LoadGenerator.forEachKey(1_000_000, command + " key:__rand_int__ " + elements)
                    .run(setup, server);
            return ProcessCounters.residentMegabytes(server.pid());
        }
    }
}
