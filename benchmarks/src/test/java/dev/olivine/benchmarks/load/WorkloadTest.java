package dev.olivine.benchmarks.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.olivine.Olivine;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Runs the benchmark's workloads, with fewer keys, against a server in this process. */
class WorkloadTest {
    private static final List<String> FILES =
            List.of(
                    "workloads.txt",
                    "commands.txt",
                    "strings.txt",
                    "on-disk.txt",
                    "footprints.txt",
                    "scripts.txt",
                    "script-loads.txt");

    /**
     * The read-only forms of scripts, what no peer has, and what changes the server or connection
     * for good.
     */
    private static final String NOT_MEASURED =
            """
            eval_ro evalsha_ro fcall_ro \
            delprefix keyrange purgeexpired \
            asking cluster readonly readwrite restore-asking migrate \
            failover psync replconf replicaof slaveof sync waitaof xidmprecord \
            bgrewriteaof bgsave save shutdown quit monitor hotkeys debug lolwut pfdebug pfselftest\
            """;

    @TempDir Path directory;

    static List<Workload> workloads() throws IOException {
        List<Workload> all = new ArrayList<>();
        for (String file : FILES) {
            all.addAll(WorkloadFile.read(file));
        }
        return all;
    }

    @ParameterizedTest
    @MethodSource("workloads")
    void runsWithoutErrorsAndFindsItsData(Workload full) throws Exception {
        Workload workload =
                full.with("keys " + Math.min(full.keys(), 5000))
                        .with("idle " + Math.min(full.idleConnections(), 3));
        Olivine.Builder builder = Olivine.builder().port(0);
        if (!workload.settings().isEmpty()) {
            workload.settings().forEach(builder.directory(directory.resolve("data"))::set);
        }
        LoadTarget tls = workload.usesTls() ? serveTls(builder) : null;
        try (Olivine db = builder.start();
                LoadGenerator generator = new LoadGenerator()) {
            LoadTarget server = tls != null ? tls : new LoadTarget(db.port());
            LoadGenerator.preload(server, workload);
            generator.connect(server, new PreparedLoad(workload, 2, 20, 200));
            long requests = 0;
            for (int batch = 0; batch < 10; batch++) {
                requests += generator.run(Duration.ZERO).requests();
            }
            assertThat(requests).isPositive();
            if (!workload.preload().isEmpty()) {
                assertThat(generator.emptyReplies()).isLessThan(requests / 2);
            }
        }
    }

    @Test
    void everyCommandIsMeasuredOrListedAsLeftOut() throws IOException {
        Set<String> known = new HashSet<>(List.of(NOT_MEASURED.split(" ", -1)));
        for (Workload workload : workloads()) {
            for (Workload.ConnectionRole role : workload.roles()) {
                for (RequestTemplate request : role.pass()) {
                    known.add(request.toString().split(" ", -1)[0].toLowerCase(Locale.ROOT));
                }
            }
        }
        try (Olivine db = Olivine.builder().start()) {
            List<?> names = (List<?>) db.executeText("COMMAND", "LIST");
            assertThat(names.stream().map(name -> name.toString().replaceAll("\\|.*", "")))
                    .isNotEmpty()
                    .filteredOn(name -> !known.contains(name))
                    .isEmpty();
        }
    }

    @Test
    void theServerGetsExactlyTheRequestsThatAreCounted() throws IOException {
        Workload workload =
                WorkloadFile.parse(
                                """
                                keys 1234
                                load RPUSH list:<k 4> <repeat 3> <k>:<i> <end> <hex 4142>
                                row count: INCR count ; SET large <text 300000>
                                """)
                        .getFirst();
        try (Olivine db = Olivine.builder().port(0).start();
                LoadGenerator generator = new LoadGenerator()) {
            LoadTarget server = new LoadTarget(db.port());
            LoadGenerator.preload(server, workload);
            assertThat(db.execute("DBSIZE")).isEqualTo(1234L);
            assertThat(db.executeText("LRANGE", "list:0007", 0, -1))
                    .isEqualTo(List.of("7:0", "7:1", "7:2", "AB"));

            // A batch is larger than a socket takes at once.
            generator.connect(server, new PreparedLoad(workload, 2, 60, 1));
            LoadResult result = generator.run(Duration.ofMillis(20));
            assertThat(db.get("count")).isEqualTo(Long.toString(result.requests() / 2));
            assertThat(db.get("large")).hasSize(300_000);
        }
    }

    @Test
    void anErrorReplyFailsTheRun() throws IOException {
        Workload workload = new Workload("wrong", List.of("run SET a b ; LPUSH a b"));
        try (Olivine db = Olivine.builder().port(0).start();
                LoadGenerator generator = new LoadGenerator()) {
            generator.connect(new LoadTarget(db.port()), new PreparedLoad(workload, 1, 2));
            assertThatIOException()
                    .isThrownBy(() -> generator.run(Duration.ZERO))
                    .withMessageContaining("WRONGTYPE");
        }
    }

    @Test
    void aMistakeInAFileNamesItsRowAndLine() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> WorkloadFile.parse("row typo: GET <kee>"))
                .withMessage("typo: run GET <kee>: unknown placeholder <kee>");
    }

    private LoadTarget serveTls(Olivine.Builder builder) throws IOException, InterruptedException {
        TlsCertificate certificate = TlsCertificate.createIn(directory);
        certificate.settings().forEach(builder::set);
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            builder.set("tls-port", "" + free.getLocalPort());
            return new LoadTarget(free.getLocalPort(), certificate.client());
        }
    }
}
