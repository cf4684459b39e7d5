package dev.olivine.benchmarks;

import dev.olivine.benchmarks.load.TlsCertificate;
import dev.olivine.benchmarks.load.Workload;
import dev.olivine.benchmarks.load.WorkloadFile;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The programs that the benchmark runs, and what its user has asked for. */
final class BenchmarkSetup implements AutoCloseable {
    final int rounds;
    final int longer;
    final Path checkout = Path.of(System.getProperty("olivine.checkout"));
    final Path peers = Path.of(System.getProperty("olivine.peers"));
    final CoreAssignment cores = new CoreAssignment();
    final TlsCertificate certificate = TlsCertificate.createIn(Files.createTempDirectory("tls"));

    private final Pattern only;
    private final boolean alone;
    private final List<String> failures = new ArrayList<>();
    private boolean matched;
    private @Nullable SideBySide shared;

    BenchmarkSetup(int rounds, int longer, Pattern only, boolean alone)
            throws IOException, InterruptedException {
        this.rounds = rounds;
        this.longer = longer;
        this.only = only;
        this.alone = alone;
    }

    boolean wants(String row) {
        boolean wanted = only.matcher(row).find();
        matched |= wanted;
        return wanted;
    }

    /** Returns the rows of a file of workloads that the user wants. */
    List<Workload> workloads(String file) throws IOException {
        return WorkloadFile.read(file).stream().filter(each -> wants(each.name())).toList();
    }

    /** Returns the length of a turn or a warm-up, as the user has stretched it. */
    Duration millis(long usual) {
        return Duration.ofMillis(usual * longer);
    }

    /** Returns Olivine, Valkey and Redis. */
    List<ServerProduct> products() {
        return olivineAnd(ServerProduct.VALKEY, ServerProduct.REDIS);
    }

    List<ServerProduct> olivineAnd(ServerProduct... others) {
        return Stream.concat(
                        Stream.of(ServerProduct.OLIVINE), alone ? Stream.of() : Stream.of(others))
                .toList();
    }

    /** Returns the servers that most sections share, so that Olivine warms up only once. */
    SideBySide sharedServers() throws IOException, InterruptedException {
        if (shared == null) {
            shared = new SideBySide(this, products(), CpuPinning.SERVERS_CORE, MeasuredServer.TLS);
        }
        return shared;
    }

    /** Returns the order of a round, each of which starts with another server. */
    static <T> List<T> inTurn(List<T> all, int round) {
        List<T> turned = new ArrayList<>(all);
        Collections.rotate(turned, round);
        return turned;
    }

    Path program(ServerProduct product) throws IOException {
        Path program =
                switch (product) {
                    case OLIVINE -> checkout.resolve("bin/olivine");
                    case KVROCKS -> peers.resolve("kvrocks/bin/kvrocks");
                    case VALKEY, REDIS ->
                            peers.resolve("%s/bin/%<s-server".formatted(product.lowerCase()));
                };
        if (!Files.exists(program)) {
            throw new IOException(program + " is missing; run bin/install-peers --all");
        }
        return program;
    }

    String versions() throws IOException, InterruptedException {
        StringBuilder lines = new StringBuilder();
        for (ServerProduct product : products()) {
            lines.append(cores.run(CpuPinning.ANYWHERE, program(product), List.of("--version")));
        }
        return lines.toString();
    }

    void noteFailure(String rowOrSection) {
        failures.add(rowOrSection);
    }

    /** Throws if nothing was measured, or something failed. */
    void checkOutcome() throws IOException {
        if (!matched) {
            throw new IOException("no row matches '" + only + "'");
        } else if (!failures.isEmpty()) {
            throw new IOException("these failed: " + String.join(", ", failures));
        }
    }

    @Override
    public void close() throws IOException {
        if (shared != null) {
            shared.close();
        }
    }
}
