package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.rdb.DumpPayload;
import dev.olivine.persistence.rdb.RdbDialect;
import dev.olivine.server.events.feed.ChangeBatch;
import dev.olivine.server.events.feed.FeedSubscription;
import dev.olivine.server.events.feed.KeyChange;
import dev.olivine.server.frontend.embedded.ErrorReply;
import dev.olivine.server.frontend.embedded.LocalClient;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.KeyRange;
import dev.olivine.storage.change.ChangeListener;
import dev.olivine.storage.change.ChangeObserver.Removal;
import dev.olivine.storage.value.Entry;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** A listener that knows only what it hears ends up with the server's data. */
class ChangeListenerTest {
    private final MemoryDisk disk = new MemoryDisk(1);
    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);
    private final RandomCommands commands =
            new RandomCommands(new Random(7), now, RandomCommands.SHORT_VALUES);
    private final Recorder recorder = new Recorder();

    @Test
    void itFollowsClientsFlushesSwapsAndExpiry() throws IOException {
        try (TestServer server = listenedTo(disk)) {
            server.client.pipeline(
                    List.of("SET brief 1 PX 5", "HSETEX h PX 5 FIELDS 1 f 1", "HSET h g 1"));
            now.addAndGet(10);
            server.client.pipeline(
                    List.of("GET brief", "HGETALL h", "SWAPDB 0 1", "SET gone 1", "FLUSHDB"));
            assertHeardAll(server);
            assertThat(recorder.removals).contains(Removal.EXPIRED);
            for (int round = 0; round < 4; round++) {
                writeAtRandom(server);
                assertHeardAll(server);
            }
        }
    }

    @Test
    void itFollowsEviction() throws IOException {
        try (TestServer server =
                listenedTo(disk, "--maxmemory", "100kb", "--maxmemory-policy", "allkeys-random")) {
            for (int i = 0; i < 100; i++) {
                server.client.call("SET k" + i + " " + "x".repeat(2000));
            }
            server.client.call("CONFIG SET maxmemory 100mb");
            assertHeardAll(server);
            assertThat(recorder.removals).contains(Removal.EVICTED);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void itHearsWhatARestartLoads(String appendOnly) throws IOException {
        try (TestServer first = new TestServer(disk, now, "--appendonly", appendOnly)) {
            writeAtRandom(first);
            first.client.call("BGREWRITEAOF");
            first.client.awaitRewrite();
            writeAtRandom(first);
            first.client.call("SAVE");
        }
        try (TestServer restarted = listenedTo(disk, "--appendonly", appendOnly)) {
            assertHeardAll(restarted);
        }
    }

    @Test
    void itFollowsAFullSyncAndAStreamButNotWhatIsRolledBack() throws IOException {
        try (TestServer replica = listenedTo(disk);
                FakePrimary primary = new FakePrimary()) {
            replica.client.call("SET old 1");
            primary.lead(
                    replica.client,
                    FakePrimary.snapshotAfter(List.of("SET k 1", "HSET h f 1", "XADD s 1 f 1")));
            primary.replicate("INCR k", "MULTI", "SELECT 1", "RPUSH l a b", "EXEC");
            primary.stream("MULTI", "SET undone 1", "FLUSHALL", "SELECT 20", "EXEC");
            replica.client.await("ROLE", "halted");

            assertThat(replica.client.state()).containsOnlyKeys("0/k", "0/h", "0/s", "1/l");
            assertHeardAll(replica);
            assertThat(recorder.heard.stream().flatMap(List::stream)).doesNotContain("undone");
        }
    }

    @Test
    void aWatcherGetsOneResetForAFullSyncAndThenTheStream() throws Exception {
        try (TestServer replica = new TestServer(disk, now);
                FakePrimary primary = new FakePrimary()) {
            FeedSubscription watcher =
                    replica.server.localClients().feed().subscribe(0, KeyRange.ALL, 1 << 20);
            primary.lead(replica.client, FakePrimary.snapshotAfter(List.of("SET loaded 1")));
            primary.replicate("SET streamed 1");
            watcher.end();

            List<KeyChange> changes = new ArrayList<>();
            for (ChangeBatch batch = watcher.poll(0); batch != null; batch = watcher.poll(0)) {
                changes.addAll(batch.changes());
            }
            assertThat(changes)
                    .containsExactly(
                            new KeyChange(KeyChange.ChangeKind.RESET, null, null),
                            new KeyChange(
                                    KeyChange.ChangeKind.PUT, Bytes.of("streamed"), Bytes.of("1")));
        }
    }

    @Test
    void itFollowsTheReloadAfterAFailedWrite() throws IOException {
        disk.cannotMap();
        try (TestServer server = listenedTo(disk)) {
            server.client.call("SET kept 1");
            disk.fault =
                    (step, _) -> {
                        if (step.equals("write")) {
                            throw new IOException("full");
                        }
                    };
            assertThat(server.client.call("SET lost 1")).startsWith("-MISCONF");
            disk.fault = (_, _) -> {};

            assertThat(server.client.state()).containsOnlyKeys("0/kept");
            assertHeardAll(server);
        }
    }

    @Test
    void oneThatIsRemovedHearsNothing() throws IOException {
        try (TestServer server = listenedTo(disk)) {
            server.server.keyspace().removeChangeListener(recorder);
            server.client.call("SET k 1");
            assertThat(recorder.heard).isEmpty();
        }
    }

    private TestServer listenedTo(MemoryDisk data, String... flags) throws IOException {
        return new TestServer(
                data, now, server -> server.keyspace().addChangeListener(recorder), flags);
    }

    private void writeAtRandom(TestServer server) throws IOException {
        for (int batch = 0; batch < 10; batch++) {
            server.client.pipeline(commands.next(false));
            now.addAndGet(50);
        }
    }

    private void assertHeardAll(TestServer server) throws IOException {
        var expected = server.client.state();
        AtomicLong copyNow = new AtomicLong(1); // No deadline may pass while the copy is built.
        try (TestServer copy = new TestServer(new MemoryDisk(2), copyNow, "--appendonly", "no");
                LocalClient builder = copy.server.localClients().open()) {
            for (List<String> command : recorder.heard) {
                Object reply =
                        builder.execute(
                                command.stream().map(word -> word.getBytes(ISO_8859_1)).toList());
                assertThat(reply instanceof ErrorReply).as("%s gives %s", command, reply).isFalse();
            }
            copyNow.set(now.get());
            var actual = copy.client.state();
            assertThat(actual).isNotEmpty().hasSameSizeAs(expected);
            expected.forEach((key, value) -> assertThat(actual.get(key)).as(key).isEqualTo(value));
        }
    }

    /** Notes each change as a command that makes it again. */
    private static final class Recorder implements ChangeListener {
        final Queue<List<String>> heard = new ConcurrentLinkedQueue<>();
        final Set<Removal> removals = ConcurrentHashMap.newKeySet();

        @Override
        public Collector beginUnit(boolean loading) {
            return new UnitRecorder();
        }

        private final class UnitRecorder implements Collector {
            private final List<List<String>> unit = new ArrayList<>();

            @Override
            public void written(int database, Entry entry, boolean created) {
                Bytes payload = DumpPayload.of(entry, RdbDialect.VALKEY, _ -> {});
                add(
                        database,
                        "RESTORE",
                        entry.key(),
                        Math.max(entry.deadline(), 0),
                        payload,
                        "REPLACE",
                        "ABSTTL");
            }

            @Override
            public void metadataChanged(int database, Entry entry) {
                written(database, entry, false);
            }

            @Override
            public void removed(int database, Key key, Removal why) {
                removals.add(why);
                add(database, "DEL", key);
            }

            @Override
            public void deadlineChanged(int database, Key key, long deadline) {
                if (deadline == Entry.NO_DEADLINE) {
                    add(database, "PERSIST", key);
                } else {
                    add(database, "PEXPIREAT", key, deadline);
                }
            }

            @Override
            public void fieldsExpired(int database, Key key, List<Bytes> fields) {
                fields.forEach(field -> add(database, "HDEL", key, field));
            }

            @Override
            public void cleared(int database) {
                add(database, "FLUSHDB");
            }

            @Override
            public void swapped(int database, int other) {
                add(database, "SWAPDB", database, other);
            }

            @Override
            public void commit(long logPosition) {
                synchronized (heard) {
                    heard.addAll(unit);
                }
            }

            private void add(int database, Object... words) {
                unit.add(List.of("SELECT", Integer.toString(database)));
                unit.add(Stream.of(words).map(Object::toString).toList());
            }
        }
    }
}
