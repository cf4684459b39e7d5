package dev.olivine.benchmarks;

import java.io.IOException;
import java.util.List;

/**
 * The tests of valkey-benchmark, with random keys at depth 16. {@link ScriptsSection} has two more.
 */
final class SuiteSection {
    private static final Target TARGET = Target.ratioAtLeast(1.1);
    private static final int KEYS = 200_000;

    /** A client that is this busy could not have sent much more. */
    private static final double CLIENTS_LIMIT = 0.9;

    /** A test, and the one that writes what it reads or removes. */
    private record SuiteTest(String name, int requests, String filler) {
        SuiteTest(String name, int requests) {
            this(name, requests, "");
        }
    }

    private static final List<SuiteTest> TESTS =
            List.of(
                    new SuiteTest("PING_INLINE", 200_000),
                    new SuiteTest("PING_MBULK", 200_000),
                    new SuiteTest("SET", 200_000),
                    new SuiteTest("GET", 200_000, "SET"),
                    new SuiteTest("INCR", 200_000),
                    new SuiteTest("LPUSH", 200_000),
                    new SuiteTest("RPUSH", 200_000),
                    new SuiteTest("LPOP", 200_000, "LPUSH"),
                    new SuiteTest("RPOP", 200_000, "RPUSH"),
                    new SuiteTest("SADD", 200_000),
                    new SuiteTest("HSET", 200_000),
                    new SuiteTest("SPOP", 200_000, "SADD"),
                    new SuiteTest("ZADD", 100_000),
                    new SuiteTest("ZPOPMIN", 100_000, "ZADD"),
                    new SuiteTest("LRANGE_100", 30_000),
                    new SuiteTest("LRANGE_300", 8000),
                    new SuiteTest("LRANGE_500", 5000),
                    new SuiteTest("LRANGE_600", 4000),
                    new SuiteTest("MSET", 50_000),
                    new SuiteTest("MGET", 50_000, "SET"),
                    new SuiteTest("XADD", 200_000));

    private SuiteSection() {}

    static void measure(BenchmarkSetup setup) throws IOException, InterruptedException {
        ResultTable table =
                new ResultTable("valkey-benchmark, thousands a second", setup.products());
        for (SuiteTest test : TESTS) {
            if (!setup.wants(test.name())) {
                continue;
            }
            Samples<ValkeyBenchmark> runs =
                    setup.sharedServers()
                            .measure(server -> run(setup, server, test), setup.millis(1500));
            Samples<Double> rates = runs.map(run -> run.rate() / 1000);
            double clientLoad =
                    Samples.median(runs.map(ValkeyBenchmark::clientLoad).of(ServerProduct.OLIVINE));
            if (TARGET.isMissedBy(TARGET.ratio(rates)) && clientLoad >= CLIENTS_LIMIT) {
                table.add(test.name(), rates, TARGET, "the client's limit");
            } else {
                table.add(test.name(), rates, TARGET);
            }
        }
        table.print();
    }

    private static ValkeyBenchmark run(BenchmarkSetup setup, MeasuredServer server, SuiteTest test)
            throws IOException, InterruptedException {
        int requests = test.requests() * setup.longer;
        int keys = KEYS * setup.longer;
        server.ask("FLUSHALL");
        if (!test.filler().isEmpty()) {
            String fill = "--sequential -P 100 -r %d -t %s".formatted(keys, test.filler());
            ValkeyBenchmark.run(setup, server, keys, fill);
        }
        return ValkeyBenchmark.run(
                setup, server, requests, "-P 16 -r %d -t %s".formatted(keys, test.name()));
    }
}
