package dev.olivine.storage.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.AccessTracking;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.stream.PendingEntry;
import dev.olivine.storage.stream.StreamConsumer;
import dev.olivine.storage.stream.StreamCursor;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.StreamValue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Streams against plain maps, while they are copied and snapshots are taken of them. */
class StreamModelTest {
    private static final Bytes GROUP = Bytes.of("g");

    private record Model(TreeMap<StreamId, String> entries, TreeMap<StreamId, String> pending) {
        Model() {
            this(new TreeMap<>(), new TreeMap<>());
        }

        Model copy() {
            return new Model(new TreeMap<>(entries), new TreeMap<>(pending));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 100})
    void copiesAndSnapshotsKeepWhatTheyWereGiven(int entriesPerPage) {
        Random random = new Random(entriesPerPage);
        TestKeyspace store = new TestKeyspace(entriesPerPage);
        CompactLimits usual = CompactLimits.DEFAULT;
        store.keyspace.configure(
                new CompactLimits(
                        usual.hash(),
                        usual.set(),
                        usual.integerSet(),
                        usual.sortedSet(),
                        usual.list(),
                        new CompactLimits.Limit(entriesPerPage, 4096)),
                new AccessTracking(AccessTracking.TrackedAccess.LAST_USE, 10, 1));
        long whenEmpty = store.locked.memory().usedBytes();
        List<Key> keys = List.of(store.key("0"), store.key("1"));
        Model[] models = {new Model(), new Model()};
        keys.forEach(key -> store.db().changing().stream(key).createGroup(GROUP, StreamId.MIN, 0));

        for (int round = 0; round < 25; round++) {
            Model[] atCut = {models[0].copy(), models[1].copy()};
            try (Snapshot snapshot = store.locked.whole().snapshot()) {
                for (int step = 0; step < 600; step++) {
                    int which = random.nextInt(2);
                    if (random.nextInt(300) == 0) {
                        store.db().putCopy(keys.get(1 - which), store.db().find(keys.get(which)));
                        models[1 - which] = models[which].copy();
                    }
                    change(store.db().changing().stream(keys.get(which)), models[which], random);
                }
                for (var page = snapshot.next(); page != null; page = snapshot.next()) {
                    for (Entry entry : page.entries()) {
                        assertHolds(
                                entry.stream(),
                                atCut[Integer.parseInt(entry.key().toString())],
                                random);
                    }
                }
            }
            assertHolds(store.db().reading().stream(keys.get(0)), models[0], random);
            assertHolds(store.db().reading().stream(keys.get(1)), models[1], random);
        }

        keys.forEach(store.db()::delete);
        assertThat(store.locked.memory().usedBytes()).isEqualTo(whenEmpty);
        assertThat(store.keyspace.retainedBytes()).isZero();
    }

    @Test
    void theAccountedSizeIsNearTheRealOneAndAWriteUnderASnapshotCopiesLittle() {
        TestKeyspace store = new TestKeyspace(1);
        long before = TestKeyspace.liveHeap();
        StreamValue stream = store.db().changing().stream(store.key("s"));
        ConsumerGroup group = stream.createGroup(GROUP, StreamId.MIN, 0);
        long reader = group.putConsumer(Bytes.of("c"), 0, 0).number();
        List<Bytes> fields = List.of(Bytes.of("temperature"), Bytes.of("x".repeat(20)));
        for (int i = 1; i <= 300_000; i++) {
            stream.append(new StreamId(i, 0), fields);
            if (i % 3 == 0) {
                group.putPending(new PendingEntry(stream.lastId(), reader, 0, 1));
            }
        }

        assertThat((double) store.locked.memory().usedBytes() / (TestKeyspace.liveHeap() - before))
                .isBetween(0.85, 1.2);
        try (Snapshot _ = store.locked.whole().snapshot()) {
            stream.append(new StreamId(300_001, 0), fields);
            stream.delete(new StreamId(150_000, 0));
            stream.trim(1);
            group.acknowledge(new StreamId(150_000, 0));
            assertThat(store.keyspace.retainedBytes()).isBetween(1L, 32_000L);
        }
    }

    @Test
    void aConsumersEntriesAreInOrderWhateverTheSizeOfItsNumberAndTheirIds() {
        TestKeyspace store = new TestKeyspace(1);
        ConsumerGroup group =
                store.db().changing().stream(store.key("s")).createGroup(GROUP, StreamId.MIN, 0);
        long[] consumers = {0, (1 << 19) - 2, (1 << 19) - 1, 1 << 19, 1L << 40};
        long[] millis = {1, (1L << 44) - 1, 1L << 44, Long.MAX_VALUE, Long.MIN_VALUE, -1};
        for (long each : millis) {
            for (int i = 0; i < consumers.length; i++) {
                group.putPending(new PendingEntry(new StreamId(each, i), consumers[i], 0, 1));
            }
        }
        for (long number : consumers) {
            assertThat(
                            group.pending(
                                    new StreamConsumer(Bytes.EMPTY, number, 0, 0),
                                    StreamId.MIN,
                                    StreamId.MAX))
                    .toIterable()
                    .allMatch(entry -> entry.consumer() == number)
                    .map(entry -> entry.id().millis())
                    .isEqualTo(Arrays.stream(millis).boxed().toList());
        }
    }

    private static void change(StreamValue stream, Model model, Random random) {
        ConsumerGroup group = stream.group(GROUP);
        StreamId some = someId(stream, random);
        String consumer = "c" + random.nextInt(3);
        int kind = random.nextInt(1000);
        if (kind < 500) {
            StreamId id =
                    random.nextBoolean()
                            ? stream.lastId().next()
                            : new StreamId(stream.lastId().millis() + 1, 0);
            List<Bytes> fields =
                    List.of(
                            Bytes.of(random.nextInt(5) == 0 ? "other" : "usual"),
                            Bytes.of("v".repeat(random.nextInt(kind == 0 ? 70_000 : 200))));
            stream.append(id, fields);
            model.entries.put(id, fields.toString());
        } else if (kind < 600) {
            StreamId id = kind < 520 ? stream.lastEntry() : some;
            assertThat(stream.delete(id)).isEqualTo(model.entries.remove(id) != null);
        } else if (kind < 620) {
            stream.setCounters(stream.lastEntry(), stream.entriesAdded(), StreamId.MIN);
        } else if (kind < 660) {
            long most = kind == 620 ? Long.MAX_VALUE : 5;
            long count = stream.excess(0, some, false, most);
            assertThat(count).isEqualTo(Math.min(model.entries.headMap(some).size(), most));
            stream.trim(count);
            for (long i = 0; i < count; i++) {
                model.entries.pollFirstEntry();
            }
        } else if (kind < 690) {
            group.release(some, 1);
            model.pending.put(some, "");
        } else if (kind < 930) {
            group.putPending(
                    new PendingEntry(
                            some,
                            group.putConsumer(Bytes.of(consumer), 0, 0).number(),
                            random.nextInt(9),
                            1));
            model.pending.put(some, consumer);
        } else if (kind > 930) {
            assertThat(group.acknowledge(some)).isEqualTo(model.pending.remove(some) != null);
        } else {
            group.removeConsumer(group.putConsumer(Bytes.of(consumer), 0, 0));
            model.pending.values().removeIf(consumer::equals);
        }
    }

    private static StreamId someId(StreamValue stream, Random random) {
        return new StreamId(random.nextLong(stream.lastId().millis() + 2), random.nextInt(2));
    }

    private static void assertHolds(StreamValue stream, Model model, Random random) {
        StreamId low = someId(stream, random);
        StreamId high = new StreamId(low.millis() + 1 + random.nextInt(200), 0);
        assertThat(stream.length()).isEqualTo(model.entries.size());
        assertThat(stream.firstEntry())
                .isEqualTo(model.entries.isEmpty() ? StreamId.MIN : model.entries.firstKey());
        assertThat(listed(stream.range(StreamId.MIN, StreamId.MAX, false)))
                .isEqualTo(List.copyOf(model.entries.entrySet()));
        assertThat(listed(stream.range(low, high, true)))
                .isEqualTo(
                        List.copyOf(
                                model.entries.subMap(low, true, high, true).reversed().entrySet()));

        ConsumerGroup group = stream.group(GROUP);
        Map<StreamId, String> pending = new TreeMap<>();
        group.pending(StreamId.MIN, StreamId.MAX)
                .forEachRemaining(
                        entry -> pending.put(entry.id(), group.ownerOf(entry).toString()));
        assertThat(pending).isEqualTo(model.pending).hasSize(group.pendingCount());
        List<PendingEntry> claimable = new ArrayList<>();
        group.released().forEachRemaining(claimable::add);
        assertThat(claimable).hasSize(group.releasedCount()).allMatch(PendingEntry::isReleased);
        group.longestIdleFirst().forEachRemaining(claimable::add);
        assertThat(claimable)
                .isSortedAccordingTo(Comparator.comparingLong(PendingEntry::deliveredMillis));
        assertThat(claimable.stream().map(PendingEntry::id).sorted().toList())
                .isEqualTo(List.copyOf(pending.keySet()));
        for (int rank = 0; rank < group.consumerCount(); rank++) {
            StreamConsumer consumer = group.consumer(rank);
            assertThat(group.pendingCount(consumer))
                    .isEqualTo(Collections.frequency(pending.values(), consumer.name().toString()));
        }
    }

    private static List<Map.Entry<StreamId, String>> listed(StreamCursor cursor) {
        List<Map.Entry<StreamId, String>> entries = new ArrayList<>();
        while (cursor.next()) {
            entries.add(Map.entry(cursor.id(), cursor.fields().toString()));
        }
        return entries;
    }
}
