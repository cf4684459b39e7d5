package dev.olivine.storage.keyspace;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.CollectionValue;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.HashValue;
import dev.olivine.storage.value.ListCursor;
import dev.olivine.storage.value.ListValue;
import dev.olivine.storage.value.MemberCollection;
import dev.olivine.storage.value.MemberCursor;
import dev.olivine.storage.value.SetValue;
import dev.olivine.storage.value.SortedSetValue;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * Random work on collections and on plain lists and maps, from packed to many pages and back, while
 * snapshots are read and copies go their own ways.
 */
class CollectionModelTest {
    private static final List<String> KEYS = List.of("a", "b");

    private final Map<String, List<String>> lists = new HashMap<>();

    private final Map<String, Map<String, Integer>> maps = new HashMap<>();
    private TestKeyspace store;
    private Random random;
    private ValueType type;
    private int addPercent;

    @ParameterizedTest
    @CsvSource({"LIST,1", "LIST,2", "LIST,3", "SET,4", "HASH,5", "SORTED_SET,6", "SORTED_SET,7"})
    void aCollectionItsCopyAndItsSnapshotEachMatchTheirModel(ValueType type, long seed) {
        this.type = type;
        store = new TestKeyspace(seed);
        random = new Random(seed);
        int largest = 0;
        for (int round = 0; round < 40; round++) {
            addPercent = round % 20 < 13 ? 85 : 10;
            Map<String, List<String>> atCut = new HashMap<>();
            KEYS.stream()
                    .filter(key -> !expected(key).isEmpty())
                    .forEach(key -> atCut.put(key, expected(key)));
            Map<String, List<String>> taken = new HashMap<>();
            try (Snapshot snapshot = store.locked.whole().snapshot()) {
                work(random.nextInt(2) * 100);
                for (Snapshot.Page page = snapshot.next(); page != null; page = snapshot.next()) {
                    work(150);
                    page.entries()
                            .forEach(
                                    entry ->
                                            taken.put(
                                                    entry.key().toString(),
                                                    contents(entry.collection())));
                }
            }
            assertThat(taken).isEqualTo(atCut);
            assertThat(store.keyspace.retainedBytes()).isZero();
            work(round < 3 ? 40 : 500);
            for (String key : KEYS) {
                Entry entry = store.db().find(store.key(key));
                assertThat(entry == null ? List.of() : contents(entry.collection()))
                        .isEqualTo(expected(key));
                largest = Math.max(largest, expected(key).size());
            }
            copyNowAndThen();
        }
        assertThat(largest).isGreaterThan(1500);
        KEYS.forEach(key -> store.db().delete(store.key(key)));
        assertThat(store.locked.memory().usedBytes())
                .isEqualTo(new TestKeyspace(seed).locked.memory().usedBytes());
    }

    private void work(int steps) {
        for (int i = 0; i < steps; i++) {
            String name = KEYS.get(random.nextInt(KEYS.size()));
            Key key = store.key(name);
            store.locked.views().takeBack();
            CollectionLookup lookup = store.db().changing();
            if (type == ValueType.LIST) {
                step(lookup.list(key), lists.computeIfAbsent(name, _ -> new ArrayList<>()));
            } else {
                MemberCollection members =
                        type == ValueType.HASH
                                ? lookup.hash(key)
                                : type == ValueType.SET ? lookup.set(key) : lookup.sortedSet(key);
                step(members, maps.computeIfAbsent(name, _ -> new TreeMap<>()));
            }
        }
    }

    private void step(ListValue list, List<String> model) {
        String element = random.nextInt(200) == 0 ? "long".repeat(80) : "" + random.nextInt(30);
        int size = model.size();
        if (size == 0 || random.nextInt(100) < addPercent) {
            int index = List.of(0, size, random.nextInt(size + 1)).get(random.nextInt(3));
            list.insert(index, Bytes.of(element));
            model.add(index, element);
            return;
        }
        int index = random.nextInt(size);
        assertThat(list.get(index)).hasToString(model.get(index));
        boolean fromHead = random.nextBoolean();
        int count = Math.min(size, random.nextInt(addPercent > 50 ? 3 : 200));
        switch (random.nextInt(3)) {
            case 0 -> {
                list.set(index, Bytes.of(element));
                model.set(index, element);
            }
            case 1 -> {
                list.trim(fromHead ? count / 8 : 0, fromHead ? 0 : count / 8);
                (fromHead ? model : model.reversed()).subList(0, count / 8).clear();
            }
            default -> {
                int removed = 0;
                while (removed < count && (fromHead ? model : model.reversed()).remove(element)) {
                    removed++;
                }
                assertThat(list.remove(Bytes.of(element), fromHead, count)).isEqualTo(removed);
            }
        }

        assertThat(list.size()).isEqualTo(model.size());
    }

    private void step(MemberCollection members, Map<String, Integer> model) {
        String name = "" + (random.nextInt(6000) - 3000);
        if (random.nextInt(100) >= addPercent) {
            MemberCursor victim = members.random(1);
            if (victim.next()) {
                assertThat(model.remove(victim.name().toString())).isNotNull();
                assertThat(members.remove(victim.name().copy())).isTrue();
            }
            assertThat(members.get(Bytes.of(name)) != null).isEqualTo(model.containsKey(name));
            return;
        }
        int value = type == ValueType.SET ? 0 : random.nextInt(50) - 25;
        boolean added = model.put(name, value) == null;
        switch (members) {
            case HashValue hash ->
                    assertThat(hash.put(Bytes.of(name), Bytes.of("" + value), NO_DEADLINE))
                            .isEqualTo(added);
            case SetValue set -> assertThat(set.add(Bytes.of(name))).isEqualTo(added);
            case SortedSetValue set -> {
                set.put(Bytes.of(name), value);
                assertThat(set.countBelow(value, false))
                        .isEqualTo(model.values().stream().filter(score -> score < value).count());
            }
        }
        assertThat(members.size()).isEqualTo(model.size());
    }

    private void copyNowAndThen() {
        Entry original = store.db().find(store.key("a"));
        if (original != null && random.nextInt(4) == 0) {
            store.db().putCopy(store.key("b"), original);
            lists.put("b", new ArrayList<>(lists.getOrDefault("a", List.of())));
            maps.put("b", new TreeMap<>(maps.getOrDefault("a", Map.of())));
        }
    }

    private List<String> expected(String key) {
        if (type == ValueType.LIST) {
            return List.copyOf(lists.getOrDefault(key, List.of()));
        }
        Comparator<Map.Entry<String, Integer>> order =
                type == ValueType.SORTED_SET
                        ? Map.Entry.comparingByValue()
                        : Map.Entry.comparingByKey();
        return maps.getOrDefault(key, Map.of()).entrySet().stream()
                .sorted(order)
                .map(Object::toString)
                .toList();
    }

    private List<String> contents(CollectionValue collection) {
        List<String> contents = new ArrayList<>();
        switch (collection) {
            case ListValue list -> {
                for (ListCursor each = list.cursor(0, list.size(), true); each.next(); ) {
                    contents.addFirst(each.element().toString());
                }
            }
            case SortedSetValue set ->
                    TestKeyspace.members(set)
                            .forEach(
                                    member ->
                                            contents.add(
                                                    member.name() + "=" + (int) member.score()));
            case MemberCollection members -> {
                Map<String, String> sorted = new TreeMap<>();
                TestKeyspace.members(members)
                        .forEach(
                                member ->
                                        sorted.put(
                                                member.name().toString(),
                                                type == ValueType.SET
                                                        ? "0"
                                                        : member.value().toString()));
                sorted.entrySet().forEach(entry -> contents.add(entry.toString()));
            }
        }
        return contents;
    }
}
