package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

class RewriteScheduleTest {
    private final MemoryDisk disk = new MemoryDisk(1);
    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);

    @Test
    void timesThatPassTogetherStartOneRewrite() throws IOException {
        try (TestServer server = new TestServer(disk, now, "--aof-rewrite-cron", "@hourly")) {
            for (int rewrites = 1; rewrites <= 2; rewrites++) {
                now.addAndGet(Duration.ofHours(5).toMillis());
                server.client.await("INFO persistence", "aof_rewrites:" + rewrites);
            }
            assertThat(disk.list(TestServer.LOG_DIRECTORY)).contains("appendonly.aof.3.base.rdb");
        }
    }

    @Test
    void aScheduleSetLiveTakesEffectAndItsFailedRewriteIsTriedAgain() throws IOException {
        try (TestServer server = new TestServer(disk, now)) {
            assertThat(server.client.call("CONFIG SET aof-rewrite-cron @daily")).isEqualTo("+OK");
            disk.fault =
                    (_, file) -> {
                        if (file.toString().endsWith("base.rdb")) {
                            throw new IOException("disk full");
                        }
                    };
            now.addAndGet(Duration.ofDays(1).toMillis());
            server.client.await("INFO persistence", "aof_last_bgrewrite_status:err");
            disk.fault = (_, _) -> {};
            now.addAndGet(5_000);
            server.client.await("INFO persistence", "aof_last_bgrewrite_status:ok");
            assertThat(server.client.call("CONFIG SET aof-rewrite-cron soon"))
                    .startsWith("-ERR CONFIG SET failed")
                    .contains("five fields");
        }
    }
}
