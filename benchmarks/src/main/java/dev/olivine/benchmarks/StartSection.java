package dev.olivine.benchmarks;

import dev.olivine.benchmarks.load.PreparedLoad;
import dev.olivine.benchmarks.load.Workload;
import dev.olivine.benchmarks.load.WorkloadFile;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** A new server: its launch, its memory, and its first five seconds of SET and GET. */
final class StartSection {
    private static final Duration FIRST_SECONDS = Duration.ofSeconds(5);

    /** What is measured on a server that has just started. */
    interface NewServerMeasurement {
        void take(ServerProduct product, MeasuredServer server, WorkloadRun run)
                throws IOException, InterruptedException;
    }

    private StartSection() {}

    /** Starts each product anew in every round, on one core and without a log, and measures it. */
    static void onNewServers(BenchmarkSetup setup, NewServerMeasurement measurement)
            throws IOException, InterruptedException {
        for (int round = 0; round < setup.longer; round++) {
            for (ServerProduct product : BenchmarkSetup.inTurn(setup.products(), round)) {
                try (MeasuredServer server =
                                new MeasuredServer(
                                        setup,
                                        product,
                                        CpuPinning.SERVERS_CORE,
                                        MeasuredServer.NO_AOF);
                        WorkloadRun run = new WorkloadRun(server)) {
                    measurement.take(product, server, run);
                }
            }
        }
    }

    static void measure(BenchmarkSetup setup) throws IOException, InterruptedException {
        ResultTable table = new ResultTable("A new server", setup.products());
        Workload workload = WorkloadFile.row("strings.txt", "SET and GET");
        Samples<Double> launches = new Samples<>();
        Samples<Double> megabytes = new Samples<>();
        for (int depth : List.of(16, 2)) {
            String row = "First five seconds, 50 × %d, thousands a second".formatted(depth);
            if (!setup.wants(row)) {
                continue;
            }
            PreparedLoad load = new PreparedLoad(workload, 50, depth);
            Samples<Double> rates = new Samples<>();
            onNewServers(
                    setup,
                    (product, server, run) -> {
                        launches.add(product, server.startMillis());
                        megabytes.add(product, ProcessCounters.residentMegabytes(server.pid()));
                        run.prepare(load);
                        rates.add(product, run.turn(FIRST_SECONDS).rate() / 1000);
                    });
            table.add(row, rates, Target.ratioAtLeast(1));
        }
        if (!launches.of(ServerProduct.OLIVINE).isEmpty()) {
            table.add("Launch to first reply, ms", launches, Target.LESS);
            table.add("RSS when empty, MB", megabytes, Target.LESS);
        }
        table.print();
    }
}
