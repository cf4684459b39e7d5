package dev.olivine.benchmarks;

import dev.olivine.benchmarks.SideBySide.TurnTaker;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Work that is mostly Lua, with the log on. */
final class ScriptsSection {
    /** It lets each of 10,000 users through 100 times a second. */
    private static final String RATE_LIMITER =
            """
            local count = redis.call('INCR', KEYS[1]) \
            if count == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end \
            if count > tonumber(ARGV[1]) then return {0, redis.call('PTTL', KEYS[1])} end \
            return {1, ARGV[1] - count}\
            """;

    private final BenchmarkSetup setup;

    private ScriptsSection(BenchmarkSetup setup) {
        this.setup = setup;
    }

    static void measure(BenchmarkSetup setup) throws IOException, InterruptedException {
        ScriptsSection section = new ScriptsSection(setup);
        Map<String, TurnTaker<Double>> rows = new LinkedHashMap<>();
        rows.put("Rate limiter, 50 × 1", server -> section.rateLimiter(server, 50_000, 1));
        rows.put("Rate limiter, 50 × 16", server -> section.rateLimiter(server, 200_000, 16));
        rows.put(
                "FUNCTION LOAD, 50 × 16",
                server -> section.function(server, 20_000, "function_load"));
        rows.put("FCALL, 50 × 16", server -> section.function(server, 300_000, "fcall"));
        rows.put("BullMQ jobs", section::bullMq);
        ResultTable table = new ResultTable("Scripts, thousands a second", setup.products());
        try (SideBySide servers =
                new SideBySide(
                        setup,
                        setup.products(),
                        CpuPinning.SERVERS_CORE,
                        MeasuredServer.EVERYSEC)) {
            for (Map.Entry<String, TurnTaker<Double>> row : rows.entrySet()) {
                if (setup.wants(row.getKey())) {
                    Samples<Double> rates = servers.measure(row.getValue(), setup.millis(15_000));
                    table.add(row.getKey(), rates.map(rate -> rate / 1000), Target.MORE);
                }
            }
        }
        table.print();
    }

    private double rateLimiter(MeasuredServer server, int requests, int depth)
            throws IOException, InterruptedException {
        String sha = server.ask("SCRIPT LOAD \"" + RATE_LIMITER + "\"");
        String arguments =
                "-P %d -r 10000 EVALSHA %s 1 limit:__rand_int__ 100 1000".formatted(depth, sha);
        return ValkeyBenchmark.run(setup, server, requests * setup.longer, arguments).rate();
    }

    /** Redis refuses the library of these tests, which uses Valkey's name for the API. */
    private double function(MeasuredServer server, int requests, String test)
            throws IOException, InterruptedException {
        return server.product == ServerProduct.REDIS
                ? Double.NaN
                : ValkeyBenchmark.run(setup, server, requests * setup.longer, "-P 16 -t " + test)
                        .rate();
    }

    private double bullMq(MeasuredServer server) throws IOException, InterruptedException {
        Path script = setup.checkout.resolve("benchmarks/src/main/node/bullmq-load.js");
        List<String> arguments =
                List.of(script.toString(), "" + server.port, "" + 20_000 * setup.longer);
        ProcessBuilder node =
                setup.cores.process(server.clientsPlace(), Path.of("node"), arguments);
        node.environment().put("NODE_PATH", setup.peers.resolve("node/node_modules").toString());
        String line = CoreAssignment.outputOf(node).lines().toList().getLast();
        return Double.parseDouble(line.split("\t", -1)[0]);
    }
}
