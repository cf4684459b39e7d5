package dev.olivine.storage.keyspace;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.KeyRange;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.LargeString;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * Random work on a keyspace and on plain maps, while its tables grow and shrink. With an even seed,
 * values leave memory and come back.
 */
class KeyspaceModelTest {
    private record Value(String text, long deadline) {
        static Value of(Entry entry) {
            return entry == null ? null : new Value(entry.value().toString(), entry.deadline());
        }
    }

    private final List<Map<String, Value>> model = maps();
    private TestKeyspace store;
    private Random random;
    private List<String> names;
    private int putPercent = 80;
    private int usualLength;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aSnapshotHoldsExactlyTheInstantOfItsCut(long seed) {
        begin(seed);
        for (int round = 0; round < 12; round++) {
            putPercent = round % 4 == 3 ? 3 : 80;
            work(12_000);
            pruneBoth();
            List<Map<String, Value>> atCut = model.stream().map(Map::copyOf).toList();
            List<Map<String, Value>> taken = maps();
            boolean abandoned = round % 5 == 1;
            try (Snapshot snapshot = store.locked.whole().snapshot()) {
                for (Snapshot.Page page = snapshot.next(); page != null; page = snapshot.next()) {
                    for (Entry entry : page.entries()) {
                        assertThat(
                                        taken.get(page.database())
                                                .put(entry.key().toString(), Value.of(entry)))
                                .isNull();
                    }
                    work(random.nextInt(900));
                    wholeDatabaseNowAndThen();
                    if (abandoned) {
                        break;
                    }
                }
            }
            if (!abandoned) {
                assertThat(taken).isEqualTo(atCut);
            }
            assertThat(store.keyspace.retainedBytes()).isZero();
        }
        store.locked.whole().clear();
        assertThat(store.locked.memory().usedBytes())
                .isEqualTo(new TestKeyspace(seed).locked.memory().usedBytes());
        assertThat(store.keyspace.fragmentedBytes()).isZero();
    }

    @ParameterizedTest
    @ValueSource(longs = {4, 5, 6})
    void aScanMeetsEachLastingKeyOnce(long seed) {
        begin(seed);
        List<String> lasting = List.copyOf(names.subList(0, 150));
        names = names.subList(150, names.size());
        lasting.forEach(name -> store.put(name, NO_DEADLINE));
        for (int round = 0; round < 6; round++) {
            putPercent = round % 2 == 0 ? 90 : 0;
            List<String> seen = new ArrayList<>();
            int bits = round < 2 ? KeySearch.CURSOR_BITS : 11 + random.nextInt(10);
            long cursor = 0;
            do {
                cursor =
                        store.db()
                                .search()
                                .scan(
                                        cursor,
                                        bits,
                                        1 + random.nextInt(30),
                                        KeyRange.ALL,
                                        entry -> seen.add(entry.key().toString()));
                assertThat(cursor >>> bits).isZero();
                work(600);
            } while (cursor != 0);
            assertThat(seen).doesNotHaveDuplicates().containsAll(lasting);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {7, 8, 10})
    void viewsKeepTheirInstantsWhateverOrderTheyCloseIn(long seed) {
        begin(seed);
        List<Map.Entry<OrderedSnapshot, Map<String, Value>>> open = new ArrayList<>();
        long mostPinned = 0;
        for (int round = 0; round < 40; round++) {
            putPercent = round % 8 == 7 ? 3 : 80;
            work(2000);
            pruneBoth();
            open.add(
                    Map.entry(
                            store.db().search().orderedSnapshot(store),
                            new TreeMap<>(model.getFirst())));
            work(500);
            wholeDatabaseNowAndThen();
            mostPinned = Math.max(mostPinned, store.keyspace.pinnedBytes());
            while (open.size() > (round == 39 ? 0 : 3)) {
                var closing = open.remove(random.nextInt(open.size()));
                Map<String, Value> shown = new LinkedHashMap<>();
                closing.getKey()
                        .entries(KeyRange.ALL, false)
                        .forEachRemaining(
                                entry -> shown.put(entry.key().toString(), Value.of(entry)));
                assertThat(List.copyOf(shown.entrySet()))
                        .isEqualTo(List.copyOf(closing.getValue().entrySet()));
                closing.getKey().close();
            }
        }
        assertThat(mostPinned).isPositive();
        assertThat(store.keyspace.pinnedBytes()).isZero();
        store.locked.whole().clear();
        assertThat(store.locked.memory().usedBytes())
                .isEqualTo(new TestKeyspace(seed).locked.memory().usedBytes());
        assertThat(store.keyspace.fragmentedBytes()).isZero();
    }

    private static List<Map<String, Value>> maps() {
        return new ArrayList<>(List.of(new HashMap<>(), new HashMap<>()));
    }

    private void begin(long seed) {
        store = new TestKeyspace(seed, seed % 2 == 0);
        random = new Random(seed);
        names = store.namesInOneShard(5000);
        names.addAll(List.of("", "a", "b", "long".repeat(100)));
    }

    private void work(int steps) {
        store.advance(random.nextInt(20));
        store.cool(random.nextInt(4000));
        usualLength = random.nextInt(4) == 0 ? random.nextInt(150) : usualLength;
        Defragmenter.step(store.locked, 0, Defragmenter.Tolerance.LOW);
        store.checkAllocators();
        for (int i = 0; i < steps; i++) {
            int index = random.nextInt(2);
            step(
                    store.locked.database(index),
                    model.get(index),
                    names.get(random.nextInt(names.size())));
        }
    }

    private void step(Database db, Map<String, Value> map, String name) {
        Key key = store.key(name);
        map.computeIfPresent(name, (_, value) -> isDue(value) ? null : value);
        Value old = map.get(name);
        long deadline = random.nextInt(3) > 0 ? NO_DEADLINE : store.now() + 1 + random.nextInt(200);
        String text = Character.toString('a' + random.nextInt(26)).repeat(drawLength());
        if (random.nextInt(100) >= putPercent) {
            assertThat(db.delete(key)).isEqualTo(map.remove(name) != null);
        } else if (random.nextInt(5) == 0) {
            assertThat(db.setDeadline(key, deadline)).isEqualTo(old != null);
            map.computeIfPresent(name, (_, value) -> new Value(value.text(), deadline));
        } else if (random.nextInt(4) == 0) {
            StringBuilder patched = new StringBuilder(old == null ? "" : old.text());
            int offset = random.nextInt(patched.length() + 9);
            patched.setLength(Math.max(patched.length(), offset + text.length()));
            patched.replace(offset, offset + text.length(), text);
            assertThat(db.patch(key, offset, Bytes.of(text)).length()).isEqualTo(patched.length());
            map.put(
                    name,
                    new Value(patched.toString(), old == null ? NO_DEADLINE : old.deadline()));
        } else if (old != null && !name.isEmpty() && random.nextInt(10) == 0) {
            db.move(key, db.find(key), db, store.key(""));
            map.put("", map.remove(name));
        } else {
            db.put(key, Bytes.of(text), deadline);
            map.put(name, new Value(text, deadline));
        }
        assertThat(Value.of(db.find(key))).isEqualTo(map.get(name));
        Key other = store.key(names.get(random.nextInt(names.size())));
        ValueLocation cold = store.locked.tiering().noteRead(db.index(), other);
        if (cold != null) {
            store.locked.tiering().offer(db.index(), other, store.read(cold), random.nextBoolean());
        }
    }

    /** The usual length drifts, so that whole size classes fall idle. A few strings have chunks. */
    private int drawLength() {
        int kind = random.nextInt(2000);
        if (kind < 3) {
            return random.nextInt(3 * LargeString.CHUNK_BYTES);
        }
        return kind < 100 ? 700 : usualLength * random.nextInt(3);
    }

    private void wholeDatabaseNowAndThen() {
        switch (random.nextInt(40)) {
            case 0 -> {
                store.db().clear();
                model.getFirst().clear();
            }
            case 1, 2 -> {
                store.db().swapWith(1);
                Collections.swap(model, 0, 1);
            }
            case 3, 4, 5 -> pruneBoth();
            default -> {}
        }
    }

    private void pruneBoth() {
        store.prune();
        for (int index = 0; index < model.size(); index++) {
            Map<String, Value> map = model.get(index);
            map.values().removeIf(this::isDue);
            assertThat(store.locked.database(index).size()).isEqualTo(map.size());
            assertThat(store.locked.database(index).expiring())
                    .isEqualTo(
                            map.values().stream()
                                    .filter(value -> value.deadline() != NO_DEADLINE)
                                    .count());
        }
    }

    private boolean isDue(Value value) {
        return value.deadline() != NO_DEADLINE && value.deadline() <= store.now();
    }
}
