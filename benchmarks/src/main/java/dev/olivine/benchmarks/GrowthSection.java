package dev.olivine.benchmarks;

import dev.olivine.benchmarks.load.LoadGenerator;
import dev.olivine.benchmarks.load.LoadResult;
import dev.olivine.benchmarks.load.PreparedLoad;
import dev.olivine.benchmarks.load.Workload;
import dev.olivine.benchmarks.load.WorkloadFile;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The waits of 50 clients at depth 16 while they write five million new keys, and then while the
 * log of those keys is rewritten. It ends with a restart from that log.
 */
final class GrowthSection {
    private static final int CLIENTS = 50;
    private static final int DEPTH = 16;
    private static final Target WORST_MILLIS = Target.figureAtMost(20);

    private final Workload workload = WorkloadFile.row("footprints.txt", "5M strings");
    private final PreparedLoad overwrites = new PreparedLoad(workload, CLIENTS, DEPTH);
    private final PreparedLoad warmUp =
            new PreparedLoad(workload.with("keys 100000"), CLIENTS, DEPTH);
    private final Samples<LoadResult> growing = new Samples<>();
    private final Samples<LoadResult> rewriting = new Samples<>();
    private final Samples<Double> restarts = new Samples<>();

    private GrowthSection() throws IOException {}

    static void measure(BenchmarkSetup setup) throws IOException, InterruptedException {
        if (!setup.wants("5M strings with the log")) {
            return;
        }
        GrowthSection section = new GrowthSection();
        List<String> flags = new ArrayList<>(MeasuredServer.EVERYSEC);
        flags.addAll(List.of("--auto-aof-rewrite-percentage", "0"));
        for (int round = 0; round < setup.longer; round++) {
            for (ServerProduct product : BenchmarkSetup.inTurn(setup.products(), round)) {
                try (MeasuredServer server =
                        new MeasuredServer(setup, product, CpuPinning.SERVERS_CORE, flags)) {
                    section.measure(setup, server);
                }
            }
        }
        section.print(new ResultTable("5M strings with the log, 50 × 16", setup.products()));
    }

    private void measure(BenchmarkSetup setup, MeasuredServer server)
            throws IOException, InterruptedException {
        try (WorkloadRun run = new WorkloadRun(server)) {
            run.prepare(warmUp);
            run.warmUp(setup.millis(6000));
        }
        server.ask("FLUSHALL");
        server.settle();
        growing.add(
                server.product,
                LoadGenerator.preload(server.endpoint(false), workload, CLIENTS, DEPTH));
        server.settle();
        try (LoadGenerator generator = new LoadGenerator()) {
            generator.connect(server.endpoint(false), overwrites);
            server.ask("BGREWRITEAOF");
            rewriting.add(server.product, generator.runUntil(server.endOfRewrite()));
        }
        server.settle();
        restarts.add(server.product, server.restartSeconds(workload.keys()));
    }

    private void print(ResultTable table) {
        table.add("While the table grows, p99 in ms", growing.map(LoadResult::p99), Target.LESS);
        table.add("While the table grows, worst in ms", growing.map(LoadResult::max), WORST_MILLIS);
        table.add("During a rewrite, p99 in ms", rewriting.map(LoadResult::p99), Target.LESS);
        table.add("During a rewrite, worst in ms", rewriting.map(LoadResult::max), WORST_MILLIS);
        table.add("Restart from that log, seconds", restarts, Target.LESS);
        table.print();
    }
}
