package dev.olivine.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.benchmarks.load.TlsCertificate;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The machine and programs that the benchmark runs on, and what its user has asked for. */
final class BenchmarkSetup {
    /** Where a process runs. */
    enum CpuPinning {
        SERVERS_CORE,
        CLIENTS_CORE,
        ANYWHERE
    }

    final int rounds;
    final Path checkout = Path.of(System.getProperty("olivine.checkout"));
    final Path peers = Path.of(System.getProperty("olivine.peers"));
    private final Pattern only;
    private final boolean alone;
    private final int[] cores = allowedCores();
    private final TlsCertificate certificate;
    private boolean matched;

    BenchmarkSetup(int rounds, Pattern only, boolean alone)
            throws IOException, InterruptedException {
        this.rounds = rounds;
        this.only = only;
        this.alone = alone;
        certificate = TlsCertificate.createIn(Files.createTempDirectory("tls"));
    }

    TlsCertificate certificate() {
        return certificate;
    }

    boolean wants(String section, String row) {
        boolean wanted = only.matcher(section + ": " + row).find();
        matched |= wanted;
        return wanted;
    }

    boolean hasMatched() {
        return matched;
    }

    /** Olivine, Valkey and Redis. */
    List<ServerProduct> products() {
        return olivineAnd(ServerProduct.VALKEY, ServerProduct.REDIS);
    }

    List<ServerProduct> olivineAnd(ServerProduct... others) {
        return Stream.concat(
                        Stream.of(ServerProduct.OLIVINE), alone ? Stream.of() : Stream.of(others))
                .toList();
    }

    /** Each round starts with another one. */
    static <T> List<T> inTurn(List<T> all, int round) {
        List<T> turned = new ArrayList<>(all);
        Collections.rotate(turned, round);
        return turned;
    }

    int core(int index) {
        return cores[index];
    }

    int coreCount() {
        return cores.length;
    }

    Path program(ServerProduct product) {
        return switch (product) {
            case OLIVINE -> checkout.resolve("bin/olivine");
            case KVROCKS -> peers.resolve("kvrocks/bin/kvrocks");
            case VALKEY, REDIS -> peers.resolve("%s/bin/%<s-server".formatted(product.lowerCase()));
        };
    }

    ProcessBuilder process(CpuPinning place, Path program, List<String> arguments) {
        List<String> words = new ArrayList<>();
        if (place != CpuPinning.ANYWHERE) {
            int core = cores[place == CpuPinning.SERVERS_CORE ? 0 : 1];
            words.addAll(List.of("taskset", "-c", Integer.toString(core)));
        }
        words.add(program.toString());
        words.addAll(arguments);
        return new ProcessBuilder(words).redirectErrorStream(true);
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

    String versions() throws IOException, InterruptedException {
        StringBuilder lines = new StringBuilder();
        for (ServerProduct product :
                olivineAnd(ServerProduct.VALKEY, ServerProduct.REDIS, ServerProduct.KVROCKS)) {
            lines.append(
                    outputOf(process(CpuPinning.ANYWHERE, program(product), List.of("--version"))));
        }
        return lines.toString();
    }

    private static int[] allowedCores() throws IOException {
        String list = ProcessCounters.status(ProcessHandle.current().pid(), "Cpus_allowed_list");
        Matcher spans = Pattern.compile("(\\d+)(?:-(\\d+))?").matcher(list);
        return spans.results()
                .flatMapToInt(
                        span ->
                                IntStream.rangeClosed(
                                        Integer.parseInt(span.group(1)),
                                        Integer.parseInt(
                                                span.group(span.group(2) == null ? 1 : 2))))
                .toArray();
    }
}
