package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Consumer groups, where their clock, their size or their events matter. */
class StreamGroupsTest {
    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);
    private final MemoryDisk disk = new MemoryDisk(1);

    @Test
    void aConsumersTimesSurviveARestartThoughOnlyAnEmptyReadSetThem() throws IOException {
        try (TestServer live = new TestServer(disk, now)) {
            for (String command :
                    List.of(
                            "XADD s 1 a 1",
                            "XGROUP CREATE s g 0",
                            "XREADGROUP GROUP g c STREAMS s >",
                            "XREADGROUP GROUP g c STREAMS s 0",
                            "XREADGROUP GROUP g c STREAMS s >")) {
                live.client.call(command);
                now.addAndGet(1000);
            }
            try (TestServer restarted = new TestServer(disk.afterKill(), now)) {
                assertThat(restarted.client.call("XINFO CONSUMERS s g"))
                        .isEqualTo("[[name, c, pending, :1, idle, :1000, inactive, :3000]]");
                assertThat(restarted.client.call("XPENDING s g - + 1"))
                        .isEqualTo("[[1-0, c, :2000, :2]]");
            }
        }
    }

    @Test
    void aDeletedConsumersManyEntriesAreGoneAtOnceAndFreedByLaterCommands() throws IOException {
        try (TestServer server = new TestServer(disk, now)) {
            InlineClient client = server.client;
            client.pipeline(Collections.nCopies(12_001, "XADD s 1-* a 1"));
            client.call("XGROUP CREATE s g 0");
            client.call("XREADGROUP GROUP g gone COUNT 12000 STREAMS s >");
            client.call("XREADGROUP GROUP g kept STREAMS s >");
            long before = Long.parseLong(client.call("MEMORY USAGE s").substring(1));

            assertThat(client.call("XGROUP DELCONSUMER s g gone")).isEqualTo(":12000");
            assertThat(client.call("XPENDING s g"))
                    .isEqualTo("[:1, 1-12000, 1-12000, [[kept, 1]]]");
            assertThat(client.call("XACK s g 1-11000")).isEqualTo(":0");
            String cursor = "0-0";
            List<Object> claimed = new ArrayList<>();
            do {
                String command = "XAUTOCLAIM s g gone 0 " + cursor + " JUSTID";
                List<?> reply = (List<?>) client.pipeline(List.of(command)).getFirst();
                cursor = reply.get(0).toString();
                claimed.addAll((List<?>) reply.get(1));
            } while (!cursor.equals("0-0"));
            assertThat(claimed).containsExactly("1-12000");

            for (int i = 0; i < 100; i++) {
                now.incrementAndGet();
                client.call("XREADGROUP GROUP g kept STREAMS s >");
            }
            assertThat(Long.parseLong(client.call("MEMORY USAGE s").substring(1)))
                    .isLessThan(before / 5);
        }
    }

    @Test
    void anApproximateTrimRemovesWholePagesAndReplaysUnderAnotherPageSize() throws IOException {
        try (TestServer live = new TestServer(disk, now, "--stream-node-max-entries", "10")) {
            live.client.pipeline(Collections.nCopies(100, "XADD s 1-* a 1"));

            assertThat(live.client.call("XTRIM s MAXLEN ~ 5 LIMIT 29")).isEqualTo(":20");
            assertThat(live.client.call("XTRIM s MINID ~ 1-45")).isEqualTo(":20");
            live.client.call("XADD s MAXLEN ~ 35 1-* a 1");
            try (TestServer restarted = new TestServer(disk.afterKill(), now)) {
                assertThat(restarted.client.call("XLEN s")).isEqualTo(":41");
            }
        }
    }

    @Test
    void eachChangeHasValkeysEvent() throws IOException {
        try (TestServer server = new TestServer(disk, now, "--notify-keyspace-events", "KAn");
                InlineClient listener = server.newClient()) {
            listener.call("SUBSCRIBE __keyspace@0__:s");
            server.client.pipeline(
                    """
                    XGROUP CREATE s g 0 MKSTREAM
                    XADD s 1 a 1
                    XADD s MAXLEN 1 2 a 1
                    XREADGROUP GROUP g c STREAMS s >
                    XCLAIM s g c 0 2
                    XACK s g 2
                    XTRIM s MAXLEN 5
                    XDEL s 2 2
                    XSETID s 9
                    XGROUP SETID s g 0
                    XGROUP DELCONSUMER s g c
                    XGROUP DESTROY s g
                    DEL s
                    """
                            .lines()
                            .toList());

            List<Object> events = new ArrayList<>();
            while (!events.contains("del")) {
                events.add(((List<?>) listener.read()).getLast());
            }
            assertThat(events)
                    .containsExactly(
                            "new",
                            "xgroup-create",
                            "xadd",
                            "xadd",
                            "xtrim",
                            "xgroup-createconsumer",
                            "xdel",
                            "xsetid",
                            "xgroup-setid",
                            "xgroup-delconsumer",
                            "xgroup-destroy",
                            "del");
        }
    }
}
