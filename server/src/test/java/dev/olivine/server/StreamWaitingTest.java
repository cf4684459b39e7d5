package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** What ends the wait of XREAD and XREADGROUP, and what does not. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class StreamWaitingTest {
    private static final String ALONE = "XREAD BLOCK 0 STREAMS other s $ $";
    private static final String IN_GROUP = "XREADGROUP GROUP g c BLOCK 0 STREAMS other s > >";

    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);
    private TestServer server;
    private InlineClient writer;

    @BeforeAll
    void start() throws IOException {
        server = new TestServer(new MemoryDisk(1), now);
        writer = server.client;
    }

    @AfterAll
    void stop() throws IOException {
        server.close();
    }

    @BeforeEach
    void makeStreams() throws IOException {
        run("FLUSHALL; XADD s 5 old 1; XGROUP CREATE s g $; XGROUP CREATE other g $ MKSTREAM");
    }

    @Test
    void anEntryGoesToEveryReaderButToOneConsumerOfAGroup() throws IOException {
        try (InlineClient first = blocked(IN_GROUP, 1);
                InlineClient second = blocked(IN_GROUP.replace(" c ", " d "), 2);
                InlineClient alone = blocked(ALONE, 3);
                InlineClient alsoAlone = blocked(ALONE, 4)) {
            run("XADD s 6 a 1; XADD s 7 a 2");

            assertThat(List.of(first.read(), alone.read(), alsoAlone.read()))
                    .allSatisfy(reply -> assertThat(reply).hasToString("[[s, [[6-0, [a, 1]]]]]"));
            assertThat(second.read()).hasToString("[[s, [[7-0, [a, 2]]]]]");
            assertThat(writer.call("XPENDING s g")).isEqualTo("[:2, 6-0, 7-0, [[c, 1], [d, 1]]]");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "DEL s, -NOGROUP No such key 's'",
        "RENAME s t, -NOGROUP No such key 's'",
        "MOVE s 1, -NOGROUP No such key 's'",
        "XGROUP DESTROY s g, -NOGROUP No such key 's'",
        "XADD t 9 a 1; RENAME t s, -NOGROUP No such key 's'",
        "FLUSHDB, -NOGROUP",
        "FLUSHALL, -NOGROUP",
        "SWAPDB 0 1, -NOGROUP",
        "SET s text, -WRONGTYPE",
        "MULTI; DEL s; RPUSH s a; EXEC, -WRONGTYPE"
    })
    void losingItsGroupFailsAConsumerButNotAPlainReader(String commands, String error)
            throws IOException {
        try (InlineClient consumer = blocked(IN_GROUP, 1);
                InlineClient alone = blocked("XREAD BLOCK 0 STREAMS s 10", 2)) {
            run(commands);
            assertThat(consumer.read().toString()).startsWith(error);

            run("DEL s; XADD s 10 a 1; XADD s 11 a 2");
            assertThat(alone.read()).hasToString("[[s, [[11-0, [a, 2]]]]]");
        }
    }

    @Test
    void aStreamThatExpiresFailsItsConsumers() throws IOException {
        run("PEXPIRE s 100");
        try (InlineClient consumer = blocked(IN_GROUP, 1)) {
            now.addAndGet(101);
            assertThat(consumer.read().toString()).startsWith("-NOGROUP No such key 's'");
        }
    }

    @Test
    void aStreamThatIsEvictedFailsItsConsumers() throws IOException {
        run("EXPIRE s 1000");
        try (InlineClient consumer = blocked(IN_GROUP, 1)) {
            run("CONFIG SET maxmemory-policy volatile-lru maxmemory 1; SET k v");
            assertThat(consumer.read().toString()).startsWith("-NOGROUP No such key 's'");
        } finally {
            run("CONFIG SET maxmemory-policy noeviction maxmemory 0");
        }
    }

    @Test
    void onlyTheEndOfATransactionCounts() throws IOException {
        try (InlineClient consumer = blocked(IN_GROUP, 1)) {
            run("MULTI; XADD s 6 a 1; DEL s; XGROUP CREATE s g 0 MKSTREAM; EXEC; XADD s 1 a 2");
            assertThat(consumer.read()).hasToString("[[s, [[1-0, [a, 2]]]]]");
        }
    }

    @Test
    void aWaitTimesOutAndHasStillMadeItsConsumer() throws IOException {
        assertThat(writer.call("XREADGROUP GROUP g c BLOCK 1 STREAMS s >")).isEqualTo("(nil)");
        assertThat(writer.call("XINFO CONSUMERS s g"))
                .isEqualTo("[[name, c, pending, :0, idle, :0, inactive, :-1]]");
    }

    private InlineClient blocked(String command, int waiting) throws IOException {
        InlineClient client = server.newClient();
        client.send(List.of(command));
        writer.await("INFO clients", "blocked_clients:" + waiting);
        return client;
    }

    private void run(String commands) throws IOException {
        writer.pipeline(List.of(commands.split("; ")));
    }
}
