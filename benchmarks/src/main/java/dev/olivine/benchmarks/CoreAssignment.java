package dev.olivine.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Runs the servers on the first core that the benchmark may use, and the clients on the last. */
final class CoreAssignment {
    private final List<String> allowed;

    /** Moves this process, which is the load generator, to the clients' core. */
    CoreAssignment() throws IOException, InterruptedException {
        String list = ProcessCounters.status(ProcessHandle.current().pid(), "Cpus_allowed_list");
        allowed =
                Pattern.compile("(\\d+)(?:-(\\d+))?")
                        .matcher(list)
                        .results()
                        .flatMapToInt(CoreAssignment::span)
                        .mapToObj(Integer::toString)
                        .toList();
        if (allowed.size() < 2) {
            System.err.println("benchmark: on one core, only figures per CPU second are sound");
        }
        moveGenerator(CpuPinning.CLIENTS_CORE);
    }

    int count() {
        return allowed.size();
    }

    /** Returns the cores of a place, as taskset takes them. */
    String of(CpuPinning place) {
        return switch (place) {
            case SERVERS_CORE -> allowed.getFirst();
            case CLIENTS_CORE -> allowed.getLast();
            case ANYWHERE -> String.join(",", allowed);
        };
    }

    void moveGenerator(CpuPinning place) throws IOException, InterruptedException {
        confineThisProcess(of(place));
    }

    static void confineThisProcess(String cores) throws IOException, InterruptedException {
        outputOf(new ProcessBuilder("taskset", "-acp", cores, "" + ProcessHandle.current().pid()));
    }

    ProcessBuilder process(CpuPinning place, Path program, List<String> arguments) {
        List<String> words =
                new ArrayList<>(List.of("taskset", "-c", of(place), program.toString()));
        words.addAll(arguments);
        return new ProcessBuilder(words).redirectErrorStream(true);
    }

    String run(CpuPinning place, Path program, List<String> arguments)
            throws IOException, InterruptedException {
        return outputOf(process(place, program, arguments));
    }

    /** Runs a process to its end, which must be a good one. */
    static String outputOf(ProcessBuilder builder) throws IOException, InterruptedException {
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            String tail = output.substring(Math.max(output.length() - 400, 0));
            throw new IOException(String.join(" ", builder.command()) + " failed: " + tail);
        }
        return output;
    }

    private static IntStream span(MatchResult span) {
        String last = span.group(span.group(2) == null ? 1 : 2);
        return IntStream.rangeClosed(Integer.parseInt(span.group(1)), Integer.parseInt(last));
    }
}
