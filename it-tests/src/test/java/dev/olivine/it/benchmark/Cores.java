package dev.olivine.it.benchmark;

import dev.olivine.it.benchmark.Rig.Place;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The engine with no sockets, on one thread and on two, in a JVM with the launcher's flags. */
final class Cores {
    private record Round(double onOne, double onTwo) {}

    private Cores() {}

    static void measure(Rig rig) throws IOException, InterruptedException {
        if (!rig.wants("cores", "")) {
            return;
        }
        List<String> arguments = new ArrayList<>(launchersFlags(rig));
        arguments.addAll(
                List.of(
                        "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        "dev.olivine.server.EngineRates",
                        "" + rig.rounds,
                        "" + rig.core(0),
                        "" + rig.core(1)));
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        Map<String, List<Round>> rows = new LinkedHashMap<>();
        Rig.outputOf(rig.process(Place.ANYWHERE, java, arguments))
                .lines()
                .map(line -> line.split("\t", -1))
                .filter(cells -> cells.length == 3)
                .forEach(
                        cells ->
                                rows.computeIfAbsent(cells[0], _ -> new ArrayList<>())
                                        .add(
                                                new Round(
                                                        Double.parseDouble(cells[1]),
                                                        Double.parseDouble(cells[2]))));
        System.out.printf(
                "%ncores: millions of requests a second, as the median (lowest-highest).%n%n");
        Table.printLine(List.of("Work", "One thread", "Two threads", "Two / one"));
        Table.printLine(List.of("---", "---", "---", "---"));
        rows.forEach(
                (name, rounds) ->
                        Table.printLine(
                                List.of(
                                        name,
                                        Table.spread(rounds, round -> round.onOne() / 1e6),
                                        Table.spread(rounds, round -> round.onTwo() / 1e6),
                                        Table.spread(
                                                rounds, round -> round.onTwo() / round.onOne()))));
    }

    /** But for the start cache, which is of another class path. */
    private static List<String> launchersFlags(Rig rig) throws IOException, InterruptedException {
        try (Instance server =
                new Instance(rig, Product.OLIVINE, Place.ANYWHERE, Instance.NO_AOF)) {
            String[] all =
                    ProcessHandle.of(server.pid()).orElseThrow().info().arguments().orElseThrow();
            return List.of(all).stream()
                    .takeWhile(flag -> !flag.equals("-jar"))
                    .filter(flag -> !flag.startsWith("-XX:AOTCache"))
                    .toList();
        }
    }
}
