package dev.olivine.benchmarks;

import dev.olivine.benchmarks.load.LoadGenerator;
import dev.olivine.benchmarks.load.Workload;

import java.io.IOException;
import java.time.Duration;

/** The RSS of a new server with millions of small keys, and its restart from a snapshot of them. */
final class MemorySection {
    /** Time to finish growing a table, and to give back what the load needed only for a while. */
    static final Duration REST = Duration.ofSeconds(3);

    private MemorySection() {}

    static void measure(BenchmarkSetup setup) throws IOException, InterruptedException {
        ResultTable table = new ResultTable("Data", setup.products());
        for (Workload workload : setup.workloads("footprints.txt")) {
            Samples<Double> megabytes = new Samples<>();
            Samples<Double> restarts = new Samples<>();
            for (int round = 0; round < setup.longer; round++) {
                try (SideBySide all =
                        new SideBySide(
                                setup,
                                setup.products(),
                                CpuPinning.SERVERS_CORE,
                                MeasuredServer.NO_AOF)) {
                    for (MeasuredServer server : all.servers) {
                        LoadGenerator.preload(server.endpoint(false), workload, 4, 250);
                    }
                    Thread.sleep(REST);
                    for (MeasuredServer server : all.servers) {
                        megabytes.add(
                                server.product, ProcessCounters.residentMegabytes(server.pid()));
                        server.ask("SAVE");
                        restarts.add(server.product, server.restartSeconds(workload.keys()));
                        WarmUp.awaitCompiler(server);
                    }
                }
            }
            table.add(workload.name() + ", RSS in MB", megabytes, Target.ratioAtMost(1));
            table.add(workload.name() + ", restart in seconds", restarts, Target.ratioAtMost(0.5));
        }
        table.print();
    }
}
