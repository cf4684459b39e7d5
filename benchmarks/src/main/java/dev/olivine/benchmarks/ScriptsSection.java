package dev.olivine.benchmarks;

import dev.olivine.benchmarks.load.PreparedLoad;
import dev.olivine.benchmarks.load.Workload;
import dev.olivine.benchmarks.load.WorkloadFile;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Work that is mostly Lua: with deep pipelines, on a new server, and as applications send it. */
final class ScriptsSection {

    private static final Target LEVEL = Target.ratioAtLeast(1);

    private final BenchmarkSetup setup;
    private final ResultTable table;
    private final Workload rateLimiter = WorkloadFile.row("scripts.txt", "rate-limiter");

    private ScriptsSection(BenchmarkSetup setup) throws IOException {
        this.setup = setup;
        this.table = new ResultTable("Scripts, thousands a second", setup.products());
    }

    static void measure(BenchmarkSetup setup) throws IOException, InterruptedException {
        WorkloadSections.scripts(setup);
        ScriptsSection section = new ScriptsSection(setup);
        section.firstSeconds();
        section.withLog();
        section.table.print();
    }

    private void firstSeconds() throws IOException, InterruptedException {
        String row = "Rate limiter, first five seconds, 50 × 16";
        if (!setup.wants(row)) {
            return;
        }
        PreparedLoad load = new PreparedLoad(rateLimiter, 50, 16);
        Samples<Double> means = new Samples<>();
        Samples<Double> lasts = new Samples<>();
        StartSection.onNewServers(
                setup,
                (product, _, run) -> {
                    run.prepare(load);
                    double firstFour = run.turn(Duration.ofSeconds(4)).rate() / 1000;
                    double fifth = run.turn(Duration.ofSeconds(1)).rate() / 1000;
                    means.add(product, (4 * firstFour + fifth) / 5);
                    lasts.add(product, fifth);
                });
        table.add(row, means, Target.MORE);
        table.add("The fifth of those seconds", lasts, LEVEL);
    }

    private void withLog() throws IOException, InterruptedException {
        try (SideBySide servers =
                new SideBySide(
                        setup,
                        setup.products(),
                        CpuPinning.SERVERS_CORE,
                        MeasuredServer.EVERYSEC)) {
            for (int depth : List.of(16, 1)) {
                String row = "Rate limiter with the log, 50 × " + depth;
                if (setup.wants(row)) {
                    PreparedLoad load = new PreparedLoad(rateLimiter, 50, depth);
                    Samples<Turn> turns =
                            servers.measure(load, setup.millis(500), setup.millis(10_000));
                    table.add(row, turns.map(turn -> turn.rate() / 1000), Target.MORE);
                }
            }
            String row = "BullMQ jobs with the log";
            if (setup.wants(row)) {
                Samples<Double> rates = servers.measure(this::bullMq, setup.millis(15_000));
                table.add(row, rates.map(rate -> rate / 1000), LEVEL);
            }
        }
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
