package dev.olivine.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** One run of a load generator against a server. */
interface LoadGenerator {
    /** Requests a second, and how many milliseconds they waited. */
    record LoadResult(long requests, double rate, double p50, double p99, double p999, double max) {
        /** Reads the report of valkey-benchmark's last test. */
        static LoadResult parse(String output) throws IOException {
            String report = output.substring(Math.max(output.lastIndexOf("====== "), 0));
            MatchResult summary =
                    find(
                            report,
                            "(?s)summary: (\\S+) req.*max\\s+\\S+ +\\S+ +(\\S+) +\\S+ +(\\S+)"
                                    + " +(\\S+)");
            return new LoadResult(
                    Long.parseLong(find(report, "(\\d+) requests completed").group(1)),
                    Double.parseDouble(summary.group(1)),
                    Double.parseDouble(summary.group(2)),
                    Double.parseDouble(summary.group(3)),
                    // It lists steps towards 100%, one of which is 99.902%.
                    Double.parseDouble(find(report, "(?:99\\.9|100\\.)\\d+% <= (\\S+)").group(1)),
                    Double.parseDouble(summary.group(4)));
        }

        private static MatchResult find(String report, String pattern) throws IOException {
            return Pattern.compile(pattern)
                    .matcher(report)
                    .results()
                    .findFirst()
                    .orElseThrow(() -> new IOException("cannot read this report: " + report));
        }
    }

    LoadResult run(BenchmarkSetup setup, MeasuredServer server)
            throws IOException, InterruptedException;

    /** valkey-benchmark, with 50 clients and 64-byte values unless the arguments say otherwise. */
    static LoadGenerator of(String arguments) {
        return (setup, server) -> {
            List<String> words = new ArrayList<>(List.of("-p", "" + server.port, "-d", "64"));
            words.addAll(List.of(arguments.split(" ", -1)));
            Path program = setup.peers.resolve("valkey/bin/valkey-benchmark");
            return LoadResult.parse(
                    BenchmarkSetup.outputOf(setup.process(server.clientsPlace(), program, words)));
        };
    }

    /** Runs a command once for each of so many keys, whose number stands for __rand_int__. */
    static LoadGenerator forEachKey(int keys, String command) {
        return of("-c 4 -P 250 --sequential -r %d -n %<d %s".formatted(keys, command));
    }

    /** A script that lets each of 10,000 users through 100 times a second. */
    static LoadGenerator rateLimiter(String arguments) {
        String script =
                """
                local count = redis.call('INCR', KEYS[1]) \
                if count == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end \
                if count > tonumber(ARGV[1]) then return {0, redis.call('PTTL', KEYS[1])} end \
                return {1, ARGV[1] - count}\
                """;
        return (setup, server) -> {
            String sha = server.ask("SCRIPT LOAD \"" + script + "\"");
            return of(arguments + " -r 10000 EVALSHA " + sha + " 1 limit:__rand_int__ 100 1000")
                    .run(setup, server);
        };
    }

    static LoadGenerator bullMq(int jobs) {
        return (setup, server) -> {
            String script =
                    setup.checkout.resolve("benchmarks/src/main/node/bullmq-load.js").toString();
            ProcessBuilder node =
                    setup.process(
                            server.clientsPlace(),
                            Path.of("node"),
                            List.of(script, "" + server.port, "" + jobs));
            node.environment()
                    .put("NODE_PATH", setup.peers.resolve("node/node_modules").toString());
            String line = BenchmarkSetup.outputOf(node).lines().toList().getLast();
            double[] figures =
                    Pattern.compile("\t")
                            .splitAsStream(line)
                            .mapToDouble(Double::valueOf)
                            .toArray();
            return new LoadResult(jobs, figures[0], figures[1], figures[2], figures[3], figures[4]);
        };
    }
}
