package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Whatever was done, a restart finds the live state: from the log, and from a base plus the log.
 */
class ReplayModelTest {
    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);

    @ParameterizedTest
    @CsvSource({"1,false", "2,false", "3,false", "4,false", "5,true", "6,true", "8,true"})
    void aRestartFindsTheLiveState(long seed, boolean onDisk) throws IOException {
        Random random = new Random(seed);
        RandomCommands commands =
                new RandomCommands(
                        random,
                        now,
                        onDisk ? RandomCommands.LONG_VALUES : RandomCommands.SHORT_VALUES);
        String[] flags = onDisk ? RandomCommands.ON_DISK : new String[0];
        MemoryDisk disk = new MemoryDisk(seed);
        int keysCompared = 0;
        try (TestServer live = new TestServer(disk, now, flags)) {
            for (int round = 0; round < 30; round++) {
                for (int batch = 0; batch < 10; batch++) {
                    live.client.pipeline(commands.next(seed % 2 == 0 && batch == 7));
                    live.client.call(commands.nextDraw());
                    now.addAndGet(random.nextInt(400));
                }
                MemoryDisk crashed = disk.afterKill();
                now.addAndGet(random.nextInt(500));
                Map<String, List<Object>> expected = live.client.state();
                try (TestServer restarted = new TestServer(crashed, now, flags)) {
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
}
