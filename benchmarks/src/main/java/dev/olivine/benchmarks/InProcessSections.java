package dev.olivine.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The sections with no sockets and no peers. Each runs a program in a JVM of its own. */
final class InProcessSections {
    private static final Target READS = Target.ratioAtLeast(1.8);
    private static final Target LOGGED_WRITES = Target.ratioAtLeast(1.6);

    private InProcessSections() {}

    static void threads(BenchmarkSetup setup) throws IOException, InterruptedException {
        if (!setup.wants("Two threads over one")) {
            return;
        }
        List<String> program =
                List.of(
                        InProcessRates.class.getName(),
                        "" + setup.rounds,
                        setup.cores.of(CpuPinning.SERVERS_CORE),
                        setup.cores.of(CpuPinning.CLIENTS_CORE));
        List<List<String>> rows = new ArrayList<>();
        roundsOf(setup, CpuPinning.ANYWHERE, launchersFlags(setup), program)
                .forEach(
                        (name, rounds) -> {
                            double ratio =
                                    median(rounds, rates -> rates.getLast() / rates.getFirst());
                            Target target =
                                    name.startsWith(InProcessRates.READS) ? READS : LOGGED_WRITES;
                            rows.add(
                                    List.of(
                                            name,
                                            ResultTable.number(
                                                    median(rounds, List::getFirst) / 1000),
                                            ResultTable.number(
                                                    median(rounds, List::getLast) / 1000),
                                            ResultTable.number(ratio),
                                            target.describe(ratio)));
                        });
        ResultTable.print(
                List.of(
                        "In process, thousands a second",
                        "One thread",
                        "Two threads",
                        "Ratio",
                        "Target"),
                rows);
    }

    /** The JVM has its default flags, as a user's program would. */
    static void embedded(BenchmarkSetup setup) throws IOException, InterruptedException {
        if (!setup.wants("Embedded")) {
            return;
        }
        List<String> program =
                List.of(
                        EmbeddedRates.class.getName(),
                        "" + setup.rounds,
                        "" + setup.millis(300).toMillis());
        List<List<String>> rows = new ArrayList<>();
        roundsOf(setup, CpuPinning.SERVERS_CORE, List.of("-Xmx1g"), program)
                .forEach(
                        (name, rounds) ->
                                rows.add(
                                        List.of(
                                                name,
                                                ResultTable.number(
                                                        median(rounds, List::getFirst) / 1000))));
        ResultTable.print(List.of("Embedded, on one core", "Thousands a second"), rows);
    }

    /** Runs a program that prints a line for each row and round: a name and rates, between tabs. */
    private static Map<String, List<List<Double>>> roundsOf(
            BenchmarkSetup setup, CpuPinning place, List<String> flags, List<String> program)
            throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(flags);
        arguments.add("-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"));
        arguments.addAll(List.of("-cp", System.getProperty("java.class.path")));
        arguments.addAll(program);
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        Map<String, List<List<Double>>> rows = new LinkedHashMap<>();
        for (String line : setup.cores.run(place, java, arguments).lines().toList()) {
            String[] cells = line.split("\t", -1);
            if (cells.length > 1) {
                rows.computeIfAbsent(cells[0], _ -> new ArrayList<>())
                        .add(Stream.of(cells).skip(1).map(Double::valueOf).toList());
            }
        }
        return rows;
    }

    private static double median(List<List<Double>> rounds, Function<List<Double>, Double> figure) {
        return Samples.median(rounds.stream().map(figure).toList());
    }

    /** Returns the daemon's JVM flags, but for the start cache, which is of another class path. */
    private static List<String> launchersFlags(BenchmarkSetup setup)
            throws IOException, InterruptedException {
        try (MeasuredServer server =
                new MeasuredServer(
                        setup, ServerProduct.OLIVINE, CpuPinning.ANYWHERE, MeasuredServer.NO_AOF)) {
            String[] all =
                    ProcessHandle.of(server.pid()).orElseThrow().info().arguments().orElseThrow();
            return Stream.of(all)
                    .takeWhile(flag -> !flag.equals("-jar") && !flag.equals("-cp"))
                    .filter(flag -> !flag.startsWith("-XX:AOTCache"))
                    .toList();
        }
    }
}
