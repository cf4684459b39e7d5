package dev.olivine.benchmarks;

import dev.olivine.benchmarks.BenchmarkSetup.CpuPinning;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The engine with no sockets, on one thread and on two, in a JVM with the launcher's flags. */
final class CoreScalingSection {
    private record RatePair(double onOne, double onTwo) {}

    private CoreScalingSection() {}

    static void measure(BenchmarkSetup setup) throws IOException, InterruptedException {
        if (!setup.wants("cores", "")) {
            return;
        }
        List<String> arguments = new ArrayList<>(launchersFlags(setup));
        arguments.addAll(
                List.of(
                        "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        InProcessRates.class.getName(),
                        "" + setup.rounds,
                        "" + setup.core(0),
                        "" + setup.core(1)));
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        Map<String, List<RatePair>> rows = new LinkedHashMap<>();
        BenchmarkSetup.outputOf(setup.process(CpuPinning.ANYWHERE, java, arguments))
                .lines()
                .map(line -> line.split("\t", -1))
                .filter(cells -> cells.length == 3)
                .forEach(
                        cells ->
                                rows.computeIfAbsent(cells[0], _ -> new ArrayList<>())
                                        .add(
                                                new RatePair(
                                                        Double.parseDouble(cells[1]),
                                                        Double.parseDouble(cells[2]))));
        System.out.printf(
                "%ncores: millions of requests a second, as the median (lowest-highest).%n%n");
        ResultTable.printLine(List.of("Work", "One thread", "Two threads", "Two / one"));
        ResultTable.printLine(List.of("---", "---", "---", "---"));
        rows.forEach(
                (name, rounds) ->
                        ResultTable.printLine(
                                List.of(
                                        name,
                                        ResultTable.spread(rounds, round -> round.onOne() / 1e6),
                                        ResultTable.spread(rounds, round -> round.onTwo() / 1e6),
                                        ResultTable.spread(
                                                rounds, round -> round.onTwo() / round.onOne()))));
    }

    /** But for the start cache, which is of another class path. */
    private static List<String> launchersFlags(BenchmarkSetup setup)
            throws IOException, InterruptedException {
        try (MeasuredServer server =
                new MeasuredServer(
                        setup, ServerProduct.OLIVINE, CpuPinning.ANYWHERE, MeasuredServer.NO_AOF)) {
            String[] all =
                    ProcessHandle.of(server.pid()).orElseThrow().info().arguments().orElseThrow();
            return List.of(all).stream()
                    .takeWhile(flag -> !flag.equals("-jar"))
                    .filter(flag -> !flag.startsWith("-XX:AOTCache"))
                    .toList();
        }
    }
}
