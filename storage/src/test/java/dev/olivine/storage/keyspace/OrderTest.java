package dev.olivine.storage.keyspace;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Glob;
import dev.olivine.storage.KeyRange;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.table.BTreeNode;
import dev.olivine.storage.table.CopyOnWriteToken;
import dev.olivine.storage.table.CountedBTree;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.table.PackedEntry;
import dev.olivine.storage.table.TreeProbe;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.OrderedMerge;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Key order against a sorted set of strings, whose characters are the keys' unsigned bytes. */
class OrderTest {
    private static final String ALPHABET = "\0\1a\u007f\u0080\u00fe\u00ff";

    private final NavigableSet<String> model = new TreeSet<>();
    private final TestKeyspace store = new TestKeyspace(1);
    private final List<PackedEntry> entries = new ArrayList<>();
    private Random random;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void rangesMatchTheModelBothWays(long seed) {
        random = new Random(seed);
        int keysSeen = 0;
        for (int round = 0; round < 300; round++) {
            for (int i = 0; i < 60; i++) {
                String name = name(5);
                if (random.nextInt(100) < (round / 100 == 1 ? 20 : 70)) {
                    store.db().put(store.key(name), Bytes.of(name(3)), NO_DEADLINE);
                    model.add(name);
                } else {
                    assertThat(store.db().delete(store.key(name))).isEqualTo(model.remove(name));
                }
            }
            String low = name(3);
            String high = name(3);
            String prefix = name(2);
            keysSeen +=
                    check(KeyRange.startingWith(Bytes.of(prefix)), key -> key.startsWith(prefix));
            keysSeen +=
                    check(
                            KeyRange.above(Bytes.of(low)).and(KeyRange.atMost(Bytes.of(high))),
                            key -> key.compareTo(low) > 0 && key.compareTo(high) <= 0);
            keysSeen +=
                    check(
                            KeyRange.below(Bytes.of(high)).and(KeyRange.atLeast(Bytes.of(low))),
                            key -> key.compareTo(low) >= 0 && key.compareTo(high) < 0);
        }
        assertThat(keysSeen).isGreaterThan(100_000);
    }

    @ParameterizedTest
    @ValueSource(longs = {4, 5})
    void aTallTreeKeepsItsOrderAndCountsAsItGrowsAndEmpties(long seed) {
        random = new Random(seed);
        CountedBTree tree = new CountedBTree(new CopyOnWriteToken(), false);
        for (int round = 0; round < 12; round++) {
            List<String> frozenModel = List.copyOf(model);
            BTreeNode frozen = tree.freeze();
            for (int i = 0; i < 40_000; i++) {
                // Deleting runs of neighbours empties some leaves while the next ones stay full.
                String name = round < 5 ? name(9) : model.ceiling(name(round % 2 == 0 ? 1 : 9));
                if (round < 5) {
                    entries.add(
                            EntryLayout.diskBacked(
                                    Bytes.of(name),
                                    Bytes.EMPTY,
                                    NO_DEADLINE,
                                    ValueLocation.NO_ADDRESS));
                    tree.put(placeOf(name), entries.size() - 1, null);
                    model.add(name);
                } else if (name != null && i % 3 == 0) {
                    tree.remove(placeOf(name));
                    model.remove(name);
                }
            }
            assertThat(keysOf(frozen)).isEqualTo(frozenModel);
            assertThat(keysOf(tree.root())).isEqualTo(List.copyOf(model));
            String probe = name(9);
            assertThat(tree.root().rank(placeOf(probe))).isEqualTo(model.headSet(probe).size());
        }
        model.forEach(name -> tree.remove(placeOf(name)));
        assertThat(tree.heapBytes()).as("one leaf").isBetween(500L, 1000L);
        assertThat(tree.root().size()).isZero();
    }

    @Test
    void changesDuringTheBuildReachTheIndex() {
        random = new Random(6);
        List<String> names = store.namesInOneShard(6000);
        names.subList(0, 4000).forEach(name -> store.put(name, NO_DEADLINE));
        model.addAll(names.subList(0, 4000));
        KeyTable table = store.keyspace.shards[0].table(0);
        int steps = 0;
        for (; !table.order().isBuilt(); steps++) {
            table.order().buildStep(table.directory);
            for (int i = 0; i < 500; i++) {
                String name = names.get(random.nextInt(names.size()));
                if (model.add(name)) {
                    store.put(name, NO_DEADLINE);
                } else if (model.remove(name)) {
                    store.db().delete(store.key(name));
                }
            }
        }
        assertThat(steps).isGreaterThan(5);
        assertThat(check(KeyRange.ALL, _ -> true)).isGreaterThan(2000);
    }

    @Test
    void aRangeLeavesOutDueKeys() {
        store.put("a", store.now());
        store.put("b", NO_DEADLINE);
        store.put("c", store.now());
        store.advance(1);
        assertThat(names(store.db().search().range(KeyRange.ALL, false))).containsExactly("b");
    }

    @Test
    void whatOnlyAClosedViewHeldIsNotCountedAgainstAnOlderOne() {

        List<String> later = store.namesInOneShard(10);
        store.put(later.getFirst(), NO_DEADLINE);
        try (OrderedSnapshot _ = store.db().search().orderedSnapshot(store)) {
            store.put(later.getLast(), NO_DEADLINE);
            try (OrderedSnapshot _ = store.db().search().orderedSnapshot(store)) {
                store.put(later.getLast(), NO_DEADLINE);
                assertThat(store.keyspace.pinnedBytes()).isPositive();
            }
            assertThat(store.keyspace.pinnedBytes()).isZero();
        }
    }

    @Test
    void onlyAnOrderedQueryCostsMemory() {
        IntStream.range(0, 1000).forEach(i -> store.put("k" + i, NO_DEADLINE));
        long before = store.locked.memory().usedBytes();
        store.db().search().scan(0, Long.MAX_VALUE, KeyRange.ALL, _ -> {});
        assertThat(store.locked.memory().usedBytes()).isEqualTo(before);
        store.db().search().range(KeyRange.ALL, false);
        assertThat(store.locked.memory().usedBytes()).isGreaterThan(before + 12 * 1000);
    }

    @ParameterizedTest
    @CsvSource({"10, 1", "300, 3", "300, 1000", "3000, 10"})
    void aScanOfAPrefixMeetsEachKeyOnceAndFewOthers(int matching, int count) {
        List<String> names = store.namesInOneShard(12_000);
        names.forEach(name -> store.put(name, NO_DEADLINE));
        List<String> wanted =
                IntStream.iterate(0, i -> i + 1)
                        .mapToObj(i -> "p" + i)
                        .filter(name -> store.key(name).shard() == 0)
                        .limit(matching)
                        .toList();
        wanted.forEach(name -> store.put(name, NO_DEADLINE));
        KeyRange range = KeyRange.startingWith(Bytes.of("p"));
        List<String> seen = new ArrayList<>();
        Iterator<String> doomed = names.iterator();
        long cursor = 0;
        do {
            cursor =
                    store.db()
                            .search()
                            .scan(cursor, count, range, e -> seen.add(e.key().toString()));
            // The table shrinks, until the prefix is common enough to walk the table instead.
            for (int i = 0; i < 700 && doomed.hasNext(); i++) {
                store.db().delete(store.key(doomed.next()));
            }
        } while (cursor != 0);
        assertThat(seen).doesNotHaveDuplicates().containsAll(wanted);
        assertThat(seen.size()).isLessThanOrEqualTo(17 * matching);
    }

    @ParameterizedTest
    @CsvSource({"user:*,user:", "a?c,a", "a[bc],a", "a\\*b*,a*b", "*a,''", "abc,abc", "a\\,a\\"})
    void aPatternsPrefixEndsAtItsFirstWildcard(String pattern, String prefix) {
        assertThat(Glob.prefix(Bytes.of(pattern))).hasToString(prefix);
    }

    private int check(KeyRange range, Predicate<String> inRange) {
        List<String> expected = model.stream().filter(inRange).toList();
        assertThat(names(store.db().search().range(range, false))).isEqualTo(expected);
        assertThat(names(store.db().search().range(range, true))).isEqualTo(expected.reversed());
        assertThat(model.stream().filter(key -> range.contains(Bytes.of(key))).toList())
                .isEqualTo(expected);
        return expected.size();
    }

    private String name(int maxLength) {
        StringBuilder name = new StringBuilder();
        for (int i = random.nextInt(maxLength + 1); i > 0; i--) {
            name.append(ALPHABET.charAt(random.nextInt(ALPHABET.length())));
        }
        return name.toString();
    }

    private TreeProbe placeOf(String name) {
        return TreeProbe.ofKey(Bytes.of(name), entries::get);
    }

    private List<String> keysOf(BTreeNode root) {
        return names(
                new OrderedMerge(
                        List.of(new OrderedMerge.TableOrder(root, entries::get, _ -> null)),
                        KeyRange.ALL,
                        false,
                        _ -> false,
                        ValueSupplier.NONE));
    }

    private static List<String> names(Iterator<Entry> entries) {
        List<String> names = new ArrayList<>();
        entries.forEachRemaining(entry -> names.add(entry.key().toString()));
        return names;
    }
}
