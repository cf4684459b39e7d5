package dev.olivine.benchmarks;

import static dev.olivine.benchmarks.MeasuredServer.ALWAYS;
import static dev.olivine.benchmarks.MeasuredServer.EVERYSEC;
import static dev.olivine.benchmarks.MeasuredServer.NO_AOF;

import dev.olivine.benchmarks.BenchmarkSetup.CpuPinning;

import java.io.IOException;
import java.util.List;

/** The sections that compare rates. Each turn lasts a second or two. */
final class RateSections {
    private static final int MILLION = 1_000_000;
    private static final String GET = "-t get -r 1000000 ";
    private static final String SET = "-t set -r 1000000 ";

    /** With GET, SET, LRANGE and the functions, these are valkey-benchmark's default tests. */
    private static final List<String> SUITE =
            List.of(
                    "PING_INLINE PING_MBULK INCR LPUSH RPUSH LPOP RPOP SADD HSET SPOP ZADD ZPOPMIN MSET MGET XADD"
                            .split(" ", -1));

    /** The others use one key and no member whatever they are told. */
    private static final String DRAWING = "INCR|SADD|HSET|SPOP|ZADD|ZPOPMIN|MSET|MGET";

    private RateSections() {}

    static void strings(BenchmarkSetup setup) throws IOException, InterruptedException {
        new RateComparison(setup, "strings")
                .row("GET, pipeline 16", GET + "-P 16 -n 1500000")
                .row("SET, pipeline 16", SET + "-P 16 -n 1500000")
                .row("GET, pipeline 128", GET + "-P 128 -n 2500000")
                .row("GET", GET + "-n 80000")
                .row("SET", SET + "-n 80000")
                .row("GET, a lone client", GET + "-c 1 -n 15000")
                .run(NO_AOF, MILLION, 64)
                .row("SET, pipeline 16, AOF", SET + "-P 16 -n 1500000")
                .row("GET, AOF", GET + "-n 80000")
                .row("SET, AOF", SET + "-n 80000")
                .row("SET, AOF, a lone client", SET + "-c 1 -n 15000")
                .run(EVERYSEC, MILLION, 64)
                .row("SET, pipeline 16, AOF always", SET + "-P 16 -n 1000000")
                .run(ALWAYS, MILLION, 64)
                .print();
    }

    static void unpinned(BenchmarkSetup setup) throws IOException, InterruptedException {
        new RateComparison(setup, "unpinned", setup.products(), CpuPinning.ANYWHERE)
                .row("GET, pipeline 16, unpinned", GET + "-P 16 -n 1500000")
                .row("SET, pipeline 16, unpinned", SET + "-P 16 -n 1500000")
                .row("GET, unpinned", GET + "-n 80000")
                .row("SET, unpinned", SET + "-n 80000")
                .run(NO_AOF, MILLION, 64)
                .print();
    }

    /** As the tests come, with one key and one member, and then drawing them from a million. */
    static void suites(BenchmarkSetup setup) throws IOException, InterruptedException {
        RateComparison plain = new RateComparison(setup, "default suite");
        RateComparison random = new RateComparison(setup, "random suite");
        for (String test : SUITE) {
            plain.row(test, "-d 3 -P 16 -n 600000 -t " + test);
            if (test.matches(DRAWING)) {
                random.row(test, "-d 3 -P 16 -n 400000 -r 1000000 -t " + test);
            }
        }
        for (int length = 100; length <= 600; length += length < 500 ? 200 : 100) {
            plain.row(
                    "LRANGE_" + length,
                    "-d 3 -P 16 -n %d -t lrange_%d".formatted(8_000_000 / length, length));
        }
        plain.run(NO_AOF, MILLION, 3).print();
        random.run(NO_AOF, MILLION, 3).print();
    }

    /** Redis refuses the library of these two tests, which uses Valkey's name for the API. */
    static void functions(BenchmarkSetup setup) throws IOException, InterruptedException {
        new RateComparison(
                        setup,
                        "functions",
                        setup.olivineAnd(ServerProduct.VALKEY),
                        CpuPinning.SERVERS_CORE)
                .row("FUNCTION LOAD", "-P 16 --duration 2 -t function_load")
                .row("FCALL", "-P 16 --duration 2 -t fcall")
                .run(NO_AOF, 0, 0)
                .print();
    }

    /** The writes fill the collections that the reads then use. */
    static void collections(BenchmarkSetup setup) throws IOException, InterruptedException {
        String among = "-P 16 --duration 1 -r ";
        new RateComparison(setup, "collections")
                .row("ZADD, 100 members", among + "100 ZADD few __rand_int__ m__rand_int__")
                .row("ZRANK, 100 members", among + "100 ZRANK few m__rand_int__")
                .row("ZINCRBY, 100,000 members", among + "100000 ZINCRBY many 1 m__rand_int__")
                .row("HSET, 100 fields", among + "100 HSET hash f__rand_int__ v__rand_int__")
                .row("HGET, 100 fields", among + "100 HGET hash f__rand_int__")
                .row("SADD, 500 integers", among + "500 SADD integers 1__rand_int__")
                .run(NO_AOF, 0, 0)
                .print();
    }

    static void growth(BenchmarkSetup setup) throws IOException, InterruptedException {
        RateComparison keys = new RateComparison(setup, "keys");
        for (int millions : List.of(1, 10)) {
            String load = "-P 128 -n 2000000 -r " + millions * MILLION;
            keys.row("GET, pipeline 128, %d million keys".formatted(millions), load + " -t get")
                    .row("SET, pipeline 128, %d million keys".formatted(millions), load + " -t set")
                    .run(NO_AOF, millions * MILLION, 64);
        }
        keys.row("KEYS, 100 of a million", "-c 1 -n 20 KEYS key:0000000123*")
                .run(NO_AOF, MILLION, 64)
                .print();
        RateComparison connections = new RateComparison(setup, "connections");
        for (int count : List.of(50, 500, 5000)) {
            String load = GET + "-P 16 --warmup 1 --duration 1 -c " + count;
            connections.row("GET, pipeline 16, %d connections".formatted(count), load);
        }
        connections.run(NO_AOF, MILLION, 64).print();
    }

    static void applications(BenchmarkSetup setup) throws IOException, InterruptedException {
        String xadd = " XADD events MAXLEN ~ 100000 * payload __data__";
        new RateComparison(setup, "applications")
                .row("Rate limiter", LoadGenerator.rateLimiter("-n 100000"))
                .row("Rate limiter, pipeline 16", LoadGenerator.rateLimiter("-P 16 -n 400000"))
                .row("XADD with MAXLEN", "-n 100000" + xadd)
                .row("XADD with MAXLEN, pipeline 16", "-P 16 -n 600000" + xadd)
                .row("BullMQ jobs", LoadGenerator.bullMq(20_000))
                .run(EVERYSEC, 0, 0)
                .print();
    }

    /** The values take ten times Olivine's maxmemory. */
    static void onDisk(BenchmarkSetup setup) throws IOException, InterruptedException {
        int keys = 1_310_000;
        String load = "-d 1024 -P 16 -n 500000 -r " + keys;
        new RateComparison(
                        setup,
                        "on disk",
                        setup.olivineAnd(ServerProduct.KVROCKS),
                        CpuPinning.SERVERS_CORE)
                .row("GET, pipeline 16, 1 KB on disk", load + " -t get")
                .row("SET, pipeline 16, 1 KB on disk", load + " -t set")
                .run(List.of("--values-on-disk", "yes", "--maxmemory", "128mb"), keys, 1024)
                .print();
    }
}
