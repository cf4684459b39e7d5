package dev.olivine.benchmarks;

import dev.olivine.benchmarks.load.PreparedLoad;
import dev.olivine.benchmarks.load.Workload;

import java.io.IOException;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The sections with deep pipelines, which count requests for each second of a server's CPU. */
final class WorkloadSections {
    private static final String UNIT = ", thousands per CPU second";
    private static final int CLIENTS = 24;
    private static final int DEPTH = 100;
    private static final Target EACH_WORKLOAD = Target.ratioAtLeast(1.2);
    private static final Target MEAN_WORKLOAD = Target.ratioAtLeast(2.0);
    private static final Target EACH_COMMAND = Target.ratioAtLeast(0.5);

    private static final Target EACH_SCRIPT = Target.ratioAtLeast(1.5);
    private static final Target EACH_LOAD = Target.ratioAtLeast(1.0);
    private static final Target EACH_JSON = Target.ratioAtLeast(2.0);
    private static final Target JSON_OVER_HASH = Target.ratioAtLeast(0.5);

    private WorkloadSections() {}

    static void workloads(BenchmarkSetup setup) throws IOException, InterruptedException {
        ResultTable table = new ResultTable("Workload at depth 100" + UNIT, setup.products());
        List<Double> ratios =
                addRows(setup, table, setup.workloads("workloads.txt"), EACH_WORKLOAD);
        summarize(table, ratios, MEAN_WORKLOAD, EACH_WORKLOAD);
    }

    static void scripts(BenchmarkSetup setup) throws IOException, InterruptedException {
        List<Workload> workloads = new ArrayList<>(setup.workloads("scripts.txt"));
        workloads.addAll(setup.workloads("bullmq.txt"));
        ResultTable runs = new ResultTable("Script at depth 100" + UNIT, setup.products());
        summarize(runs, addRows(setup, runs, workloads, EACH_SCRIPT), MEAN_WORKLOAD, EACH_SCRIPT);

        ResultTable loads = new ResultTable("Loads of new sources" + UNIT, setup.products());
        var _ = addRows(setup, loads, setup.workloads("script-loads.txt"), EACH_LOAD);
        loads.print();
    }

    /** Takes a quick look at each command, and a longer one at any that seems to miss. */
    static void commands(BenchmarkSetup setup) throws IOException, InterruptedException {
        ResultTable table = new ResultTable("Commands under the target" + UNIT, setup.products());
        List<Double> ratios = new ArrayList<>();
        for (Workload workload : setup.workloads("commands.txt")) {
            PreparedLoad load = new PreparedLoad(workload, 8, 50);
            Samples<Double> figures = perCpuSecond(setup, setup.sharedServers(), load, 10, 300);
            if (EACH_COMMAND.isMissedBy(EACH_COMMAND.ratio(figures))) {
                figures = perCpuSecond(setup, setup.sharedServers(), load, 50, 3000);
            }
            double ratio = EACH_COMMAND.ratio(figures);
            if (ratio >= EACH_COMMAND.bound()) {
                System.err.println(workload.name() + ": " + ResultTable.number(ratio));
            } else {
                table.add(workload.name(), figures, EACH_COMMAND);
            }
            ratios.add(ratio);
        }
        summarize(table, ratios, Target.MORE, EACH_COMMAND);
    }

    /** Valkey and Redis have no such mode, so the peer is Kvrocks. */
    static void onDisk(BenchmarkSetup setup) throws IOException, InterruptedException {
        List<Workload> workloads = setup.workloads("on-disk.txt");
        if (workloads.isEmpty()) {
            return;
        }
        List<ServerProduct> products = setup.olivineAnd(ServerProduct.KVROCKS);
        List<String> flags = List.of("--values-on-disk", "yes", "--maxmemory", "32mb");
        ResultTable table = new ResultTable("Values on disk" + UNIT, products);
        try (SideBySide servers = new SideBySide(setup, products, CpuPinning.SERVERS_CORE, flags)) {
            for (Workload workload : workloads) {
                PreparedLoad load = new PreparedLoad(workload, CLIENTS, DEPTH);
                table.add(
                        workload.name(),
                        perCpuSecond(setup, servers, load, 500, 6000),
                        EACH_WORKLOAD);
            }
        }
        table.print();
    }

    /** The peer is Kvrocks, since Valkey and Redis come without their modules. */
    static void json(BenchmarkSetup setup) throws IOException, InterruptedException {
        List<ServerProduct> products = setup.olivineAnd(ServerProduct.KVROCKS);
        ResultTable table = new ResultTable("JSON at depth 100" + UNIT, products);
        Map<String, Double> own = new HashMap<>();
        try (SideBySide servers =
                new SideBySide(setup, products, CpuPinning.SERVERS_CORE, List.of())) {
            for (Workload workload : setup.workloads("json.txt")) {
                PreparedLoad load = new PreparedLoad(workload, CLIENTS, DEPTH);
                Samples<Double> figures = perCpuSecond(setup, servers, load, 300, 6000);
                table.add(
                        workload.name(),
                        figures,
                        workload.name().startsWith("json") ? EACH_JSON : Target.MORE);
                own.put(workload.name(), Samples.median(figures.of(ServerProduct.OLIVINE)));
            }
        }
        for (String action : List.of("get", "set")) {
            Double json = own.get("json-" + action);
            Double hash = own.get("hash-" + action);
            if (json != null && hash != null) {
                table.addSummary(
                        "json-%s over hash-%s".formatted(action, action),
                        json / hash,
                        JSON_OVER_HASH);
            }
        }
        table.print();
    }

    /** Measures workloads at depth 100, and returns their ratios. */
    private static List<Double> addRows(
            BenchmarkSetup setup, ResultTable table, List<Workload> workloads, Target each)
            throws IOException, InterruptedException {
        List<Double> ratios = new ArrayList<>();
        for (Workload workload : workloads) {
            PreparedLoad load = new PreparedLoad(workload, CLIENTS, DEPTH);
            Samples<Double> figures = perCpuSecond(setup, setup.sharedServers(), load, 150, 6000);
            table.add(workload.name(), figures, each);
            ratios.add(each.ratio(figures));
        }
        return ratios;
    }

    private static Samples<Double> perCpuSecond(
            BenchmarkSetup setup,
            SideBySide servers,
            PreparedLoad load,
            int turnMillis,
            int warmUpMillis)
            throws IOException, InterruptedException {
        return servers.measure(load, setup.millis(turnMillis), setup.millis(warmUpMillis))
                .map(turn -> turn.perCpuSecond() / 1000);
    }

    private static void summarize(
            ResultTable table, List<Double> ratios, Target mean, Target each) {
        DoubleSummaryStatistics logs =
                ratios.stream()
                        .filter(ratio -> !ratio.isNaN())
                        .mapToDouble(Math::log)
                        .summaryStatistics();
        if (logs.getCount() > 0) {
            table.addSummary(
                    "Geometric mean of " + logs.getCount(), Math.exp(logs.getAverage()), mean);
            table.addSummary("Lowest", Math.exp(logs.getMin()), each);
        }
        table.print();
    }
}
