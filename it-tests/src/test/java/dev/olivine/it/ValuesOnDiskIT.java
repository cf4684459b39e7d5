package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.FourCarriers;
import dev.olivine.it.harness.Launch;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Rewrites;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;
import dev.olivine.it.harness.Threads;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.List;
import java.util.Random;

@ExtendWith(Fixtures.class)
@FourCarriers
@Tag("slow")
class ValuesOnDiskIT {
    private static final int HEAP_MEGABYTES = 96;
    private static final int KEYS = 32_000;
    private static final int PAGE = 100;

    @Test
    void dataSeveralTimesTheHeapLoadsSurvivesAKillAndReadsBack(Sandbox sandbox) {
        Launch launch =
                sandbox.olivine("--values-on-disk", "yes", "--maxmemory", "8mb")
                        .heapMegabytes(HEAP_MEGABYTES);
        ServerProcess server = launch.start();
        Client client = server.connect();
        client.callEach(KEYS, i -> List.of("SET", i, value(i)));
        assertThat(client.stat("used_memory")).isLessThan(9 << 20);
        assertThat(client.stat("cold_values")).isGreaterThan(KEYS - 1000);
        client.expect("KEYRANGE - + WITHVALUES => -OOM ...");
        // Renaming takes a value out of the log's reach, until it is logged again.
        client.callEach(KEYS / 2, i -> List.of("RENAME", i, "renamed" + i));
        server.kill();

        Client restarted = launch.start().connect();
        for (int first = 0; first < KEYS; first += PAGE) {
            int from = first;
            String prefix = from < KEYS / 2 ? "renamed" : "";
            List<ParsedReply> values =
                    restarted.callEach(PAGE, i -> List.of("GET", prefix + (from + i)));
            for (int i = 0; i < PAGE; i++) {
                assertThat(values.get(i).text()).isEqualTo(value(from + i));
            }
        }
    }

    @Test
    void readersAndWritersGoOnThroughRewrites(Sandbox sandbox) {
        ServerProcess server = sandbox.start("--values-on-disk", "yes", "--maxmemory", "1mb");
        Client admin = server.connect();
        int keys = 2000;
        admin.callEach(keys, i -> List.of("SET", i, value(i)));
        Threads threads =
                new Threads()
                        .start(
                                4,
                                worker -> {
                                    Client client = server.connect();
                                    Random random = new Random(worker);
                                    while (client.stat("aof_rewrites") < 6) {
                                        int key = random.nextInt(keys);
                                        client.call("SET", key, value(key));
                                        key = random.nextInt(keys);
                                        assertThat(client.call("GET", key).text())
                                                .isEqualTo(value(key));
                                    }
                                });
        for (int i = 0; i < 6; i++) {
            Rewrites.rewrite(admin);
        }
        threads.join();
        Rewrites.rewrite(admin);
        assertThat(admin.stat("aof_current_size")).isLessThan(keys * 8100L);
    }

    @Test
    void theLongestStringCanBeReadBackAndLargeOnesCanBePipelined(Sandbox sandbox) {
        Launch launch =
                sandbox.olivine("--values-on-disk", "yes", "--maxmemory", "8mb")
                        .heapMegabytes(HEAP_MEGABYTES);
        ServerProcess server = launch.start();
        Client client = server.connect();
        String megabyte = "x".repeat(1 << 20);
        int pieces = 0;
        while (!client.attempt("APPEND", "longest", megabyte).isError()) {
            pieces++;
        }
        client.callEach(40, i -> List.of("SET", i, i == 0 ? value(0) : megabyte));
        client.call("CONFIG", "SET", "auto-aof-rewrite-percentage", 0);
        Rewrites.awaitRewrite(client);
        Rewrites.rewrite(client);
        server.stop();

        Client restarted = launch.start().connect();
        assertThat(restarted.callEach(40, i -> List.of("GETRANGE", i, 0, 0))).hasSize(40);
        assertThat(restarted.call("GET", "longest").text().length())
                .isPositive()
                .isEqualTo(pieces << 20);
    }

    @Test
    void withoutTheLogTheSettingIsRefused(Sandbox sandbox) {
        assertThat(sandbox.olivine("--values-on-disk", "yes", "--appendonly", "no").refusal())
                .contains("values-on-disk", "needs appendonly yes");
    }

    private static String value(int number) {
        return "%08d".formatted(number).repeat(1000);
    }
}
