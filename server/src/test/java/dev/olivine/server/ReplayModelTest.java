package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/**
 * Whatever was done, a restart finds the live state: from the log, and from a base plus the log.
 */
class ReplayModelTest {
    /** Each new write command adds its forms here. The placeholders are filled by {@link #fill}. */
    private static final List<String> COMMANDS =
            List.of(
                    "SET %k %v",
                    "SET %k %v %c",
                    "SET %k %v %c %e",
                    "SET %k %v %e GET",
                    "SET %k %v KEEPTTL",
                    "SET %k %v IFEQ %v KEEPTTL",
                    "SET %k %v IFNE %v %e",
                    "SETNX %k %v",
                    "SETEX %k %n %v",
                    "PSETEX %k %n00 %v",
                    "GETSET %k %v",
                    "MSET %k %v %k %v",
                    "MSETNX %k %v %k %v",
                    "MSETEX 2 %k %v %k %v %c %e",
                    "MSETEX 2 %k %v %k %v KEEPTTL",
                    "GET %k",
                    "GETEX %k %e",
                    "GETEX %k PERSIST",
                    "GETDEL %k",
                    "DELIFEQ %k %v",
                    "DELEX %k IFNE %v",
                    "INCR %k",
                    "DECRBY %k %n",
                    "INCRBYFLOAT %k 0.%n",
                    "APPEND %k %v",
                    "SETRANGE %k %n %v",
                    "SETRANGE %k %n00 %v",
                    "EXPIRE %k %n",
                    "PEXPIRE %k %n00 GT",
                    "PEXPIRE %k -%n",
                    "PEXPIREAT %k %t LT",
                    "PERSIST %k",
                    "DEL %k %k",
                    "UNLINK %k",
                    "RENAME %k %k",
                    "RENAMENX %k %k",
                    "COPY %k %k DB %d",
                    "COPY %k %k REPLACE",
                    "MOVE %k %d",
                    "SELECT %d");

    private static final List<String> RARE_COMMANDS =
            List.of("SWAPDB %d %d", "SWAPDB %d %d", "FLUSHDB", "FLUSHALL");
    private static final Pattern PLACEHOLDER = Pattern.compile("%(.)");

    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);
    private Random random;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void aRestartFindsTheLiveState(long seed) throws IOException {
        random = new Random(seed);
        MemoryDisk disk = new MemoryDisk(seed);
        int keysCompared = 0;
        try (TestServer live = new TestServer(disk, now)) {
            for (int round = 0; round < 30; round++) {
                for (int batch = 0; batch < 10; batch++) {
                    live.client.pipeline(commands(seed % 2 == 0 && batch == 7));
                    now.addAndGet(random.nextInt(400));
                }
                MemoryDisk crashed = disk.afterKill();
                now.addAndGet(random.nextInt(500));
                Map<String, List<Object>> expected = live.client.state();
                try (TestServer restarted = new TestServer(crashed, now)) {
                    assertThat(restarted.client.state()).isEqualTo(expected);
                    keysCompared += expected.size();
                }
            }
            assertThat(live.client.call("INFO"))
                    .doesNotContain("expired_keys:0")
                    .contains("aof_last_bgrewrite_status:ok");
        }
        assertThat(keysCompared).isGreaterThan(200);
    }

    private List<String> commands(boolean rewrite) {
        List<String> commands = new ArrayList<>(rewrite ? List.of("BGREWRITEAOF") : List.of());
        for (int i = 0; i < 30; i++) {
            if (random.nextInt(10) == 0) {
                commands.addAll(List.of("MULTI", command(), command(), command(), "EXEC"));
            }
            commands.add(command());
        }
        return commands;
    }

    private String command() {
        String template = pick(random.nextInt(150) == 0 ? RARE_COMMANDS : COMMANDS);
        return expand(template);
    }

    private String expand(String template) {
        return PLACEHOLDER.matcher(template).replaceAll(match -> fill(match.group(1)));
    }

    private String fill(String placeholder) {
        return switch (placeholder) {
            case "k" -> "k" + random.nextInt(25);
            case "v" -> pick(List.of("1", "2", "x"));
            case "n" -> "" + (1 + random.nextInt(9));
            case "d" -> "" + random.nextInt(3);
            case "c" -> pick(List.of("NX", "XX"));
            case "t" -> "" + (now.get() - 300 + random.nextInt(3000));
            case "e" -> expand(pick(List.of("EX %n", "PX %n00", "PXAT %t")));
            default -> throw new IllegalArgumentException(placeholder);
        };
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
