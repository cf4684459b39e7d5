package dev.olivine.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The result of one run of valkey-benchmark.
 *
 * @param clientLoad the share of its own core that valkey-benchmark used
 */
record ValkeyBenchmark(double rate, double p99, double max, double clientLoad) {
    // The columns of its CSV.
    private static final int RATE = 1;
    private static final int P99 = 6;
    private static final int MAX = 7;

    /** Runs it with 50 clients unless the arguments say otherwise, and reads its last test. */
    static ValkeyBenchmark run(
            BenchmarkSetup setup, MeasuredServer server, int requests, String arguments)
            throws IOException, InterruptedException {
        List<String> words =
                new ArrayList<>(List.of("-p", "" + server.port, "--csv", "-n", "" + requests));
        words.addAll(List.of(arguments.split(" ", -1)));
        Path program = setup.peers.resolve("valkey/bin/valkey-benchmark");
        double before = ProcessCounters.childrensCpuSeconds();
        String output = setup.cores.run(server.clientsPlace(), program, words);
        double cpuSeconds = ProcessCounters.childrensCpuSeconds() - before;
        String[] cells = output.lines().toList().getLast().replace("\"", "").split(",", -1);
        if (cells.length <= MAX) {
            throw new IOException("cannot read this report: " + output);
        }
        double rate = Double.parseDouble(cells[RATE]);
        return new ValkeyBenchmark(
                rate,
                Double.parseDouble(cells[P99]),
                Double.parseDouble(cells[MAX]),
                cpuSeconds / (requests / rate));
    }
}
