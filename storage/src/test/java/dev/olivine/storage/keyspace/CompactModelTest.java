package dev.olivine.storage.keyspace;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.HashValue;
import dev.olivine.storage.value.ListCursor;
import dev.olivine.storage.value.ListValue;
import dev.olivine.storage.value.MemberCursor;
import dev.olivine.storage.value.SetValue;
import dev.olivine.storage.value.SortedSetValue;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Random edits of compact collections that are neighbours in one slab, with every form of string
 * and score. Each is compared with its model, order and all, so an edit that strays from its own
 * block or reads freed bytes shows.
 */
class CompactModelTest {
    private static final int STEPS = 4000;
    private static final double[] SCORES = {
        0,
        1,
        -1,
        127,
        128,
        8191,
        8192,
        -32769,
        0.5,
        -99.99,
        1e-7,
        123456.654321,
        999999999.999999,
        1e9 + 0.5,
        1.8e12,
        0x1p63,
        -0x1p63,
        1e300,
        Math.PI,
        Double.MIN_VALUE,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY
    };
    private static final List<String> NEARLY_INTEGERS =
            List.of(
                    "",
                    "-",
                    "-0",
                    "00",
                    "+1",
                    "1 ",
                    "9223372036854775808",
                    "-9223372036854775809",
                    "18446744073709551617");

    private record Field(String value, long deadline) {}

    private TestKeyspace store;
    private Random random;
    private List<String> keys;
    private boolean longStrings;

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void listsMatchTheirModels(long seed) {
        List<List<String>> models = start(seed, ArrayList::new);
        for (int step = 0; step < STEPS; step++) {
            int which = random.nextInt(keys.size());
            List<String> model = models.get(which);
            ListValue list = store.db().changing().list(key(which));
            list.beginFilling();
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                edit(list, model);
            }
            list.endFilling();
            list = store.db().reading().list(key(which));
            boolean backwards = random.nextBoolean();
            List<String> seen = new ArrayList<>();
            for (ListCursor each = list.cursor(0, list.size(), backwards); each.next(); ) {
                seen.add(each.element().toString());
            }
            assertThat(seen).isEqualTo(backwards ? model.reversed() : model);
            assertThat(list.encoding()).isEqualTo("listpack");
            store.checkAllocators();
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void hashesMatchTheirModelsWhileFieldsExpire(long seed) {
        List<Map<String, Field>> models = start(seed, LinkedHashMap::new);
        for (int step = 0; step < STEPS; step++) {
            if (step % 20 == 0) {
                store.advance(1);
                models.forEach(
                        model -> model.values().removeIf(field -> field.deadline == store.now()));
                if (random.nextBoolean()) {
                    store.prune();
                    assertThat(store.db().size())
                            .isEqualTo(models.stream().filter(model -> !model.isEmpty()).count());
                }
            }
            int which = random.nextInt(keys.size());
            Map<String, Field> model = models.get(which);
            HashValue hash = store.db().changing().hash(key(which));
            hash.beginFilling();
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                edit(hash, model);
            }
            hash.endFilling();
            hash = store.db().reading().hash(key(which));
            assertThat(
                            TestKeyspace.members(hash).stream()
                                    .map(
                                            each ->
                                                    Map.entry(
                                                            each.name().toString(),
                                                            new Field(
                                                                    each.value().toString(),
                                                                    each.deadline())))
                                    .toList())
                    .isEqualTo(List.copyOf(model.entrySet()));
            assertThat(
                            store.db().find(key(which)) == null
                                    || store.db().find(key(which)).body == null)
                    .isTrue();
            try (Snapshot snapshot = store.locked.whole().snapshot()) {
                assertThat(snapshot.hasFieldDeadlines())
                        .isEqualTo(
                                models.stream()
                                        .flatMap(each -> each.values().stream())
                                        .anyMatch(field -> field.deadline != NO_DEADLINE));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void setsMatchTheirModels(long seed) {
        List<Set<String>> models = start(seed, HashSet::new);
        for (int step = 0; step < STEPS; step++) {
            int which = random.nextInt(keys.size());
            Set<String> model = models.get(which);
            SetValue set = store.db().changing().set(key(which));
            String member = nameAmong(model, which == 0 || step < STEPS / 2 ? integer() : string());
            assertThat(set.contains(Bytes.of(member))).isEqualTo(model.contains(member));
            if (random.nextInt(200) > model.size()) {
                assertThat(set.add(Bytes.of(member))).isEqualTo(model.add(member));
            } else {
                assertThat(set.remove(Bytes.of(member))).isEqualTo(model.remove(member));
            }
            List<String> seen = names(store.db().reading().set(key(which)).cursor());
            assertThat(seen).hasSameSizeAs(model);
            assertThat(new HashSet<>(seen)).isEqualTo(model);
            if (which == 0) {
                assertThat(seen).isSortedAccordingTo(Comparator.comparingLong(Long::parseLong));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void sortedSetsMatchTheirModels(long seed) {
        List<Map<String, Double>> models = start(seed, HashMap::new);
        for (int step = 0; step < STEPS; step++) {
            int which = random.nextInt(keys.size());
            Map<String, Double> model = models.get(which);
            SortedSetValue set = store.db().changing().sortedSet(key(which));
            String member = nameAmong(model.keySet(), string());
            double score =
                    which == 0
                            ? 0
                            : random.nextBoolean()
                                    ? SCORES[random.nextInt(SCORES.length)]
                                    : random.nextInt(100_000) / Math.pow(10, random.nextInt(9));
            if (random.nextInt(400) > model.size()) {
                set.add(Bytes.of(member), score);
                model.put(member, score);
            } else {
                int from = random.nextInt(model.size() + 1);
                int to = Math.min(from + random.nextInt(8), model.size());
                ordered(model).subList(from, to).forEach(model::remove);
                set.removeRange(from, to);
            }
            set = store.db().reading().sortedSet(key(which));
            List<String> ordered = ordered(model);
            assertThat(names(set.cursor(0, set.size(), true))).isEqualTo(ordered.reversed());
            assertThat(set.rank(Bytes.of(member))).isEqualTo(ordered.indexOf(member));
            assertThat((Double) set.score(Bytes.of(member)))
                    .isEqualTo((Object) model.getOrDefault(member, Double.NaN));
            assertThat(set.countBelow(score, true))
                    .isEqualTo(model.values().stream().filter(its -> its <= score).count());
            assertThat(set.countBelow(Bytes.of(member), false))
                    .isEqualTo(
                            ordered.stream().takeWhile(its -> its.compareTo(member) < 0).count());
        }
    }

    private void edit(ListValue list, List<String> model) {
        String element = nameAmong(model, string());
        int size = model.size();
        int index = List.of(0, size, random.nextInt(size + 1)).get(random.nextInt(3));
        boolean fromHead = random.nextBoolean();
        if (size == 0 || random.nextInt(100) > size) {
            list.insert(index, Bytes.of(element));
            model.add(index, element);
        } else if (index < size && random.nextBoolean()) {
            list.set(index, Bytes.of(element));
            model.set(index, element);
        } else if (random.nextBoolean()) {
            int count = random.nextInt(50) == 0 ? size : Math.min(size, 1 + random.nextInt(3));
            list.trim(fromHead ? count : 0, fromHead ? 0 : count);
            (fromHead ? model : model.reversed()).subList(0, count).clear();
        } else {
            int removed = 0;
            while (removed < 2 && (fromHead ? model : model.reversed()).remove(element)) {
                removed++;
            }
            assertThat(list.remove(Bytes.of(element), fromHead, 2)).isEqualTo(removed);
        }
    }

    private void edit(HashValue hash, Map<String, Field> model) {
        String name = nameAmong(model.keySet(), string());
        long deadline = random.nextInt(3) == 0 ? store.now() + 1 + random.nextInt(6) : NO_DEADLINE;
        Field old = model.get(name);
        if (random.nextInt(100) < model.size()) {
            assertThat(hash.remove(Bytes.of(name))).isEqualTo(model.remove(name) != null);
        } else if (old != null && random.nextBoolean()) {
            hash.setDeadline(Bytes.of(name), deadline);
            model.put(name, new Field(old.value, deadline));
        } else {
            String value = string();
            assertThat(hash.put(Bytes.of(name), Bytes.of(value), deadline)).isEqualTo(old == null);
            model.put(name, new Field(value, deadline));
        }
    }

    /** Returns an empty model for each key. An even seed adds strings of up to 400 bytes. */
    private <M> List<M> start(long seed, Supplier<M> empty) {
        store = new TestKeyspace(seed);
        random = new Random(seed);
        keys = store.namesInOneShard(4);
        longStrings = seed % 2 == 0;
        CompactLimits.Limit limit = new CompactLimits.Limit(1000, 60_000);
        store.keyspace.compactLimits = new CompactLimits(limit, limit, 1000, limit, limit, limit);
        return keys.stream().map(_ -> empty.get()).toList();
    }

    private Key key(int which) {
        return store.key(keys.get(which));
    }

    private String nameAmong(Collection<String> present, String other) {
        return present.isEmpty() || random.nextBoolean()
                ? other
                : List.copyOf(present).get(random.nextInt(present.size()));
    }

    private String integer() {
        return ""
                + (random.nextInt(50) == 0
                        ? Long.MIN_VALUE
                        : random.nextLong() >> random.nextInt(Long.SIZE));
    }

    private String string() {
        return switch (random.nextInt(8)) {
            case 0, 1 -> integer();
            case 2 -> NEARLY_INTEGERS.get(random.nextInt(NEARLY_INTEGERS.size()));
            case 3 -> "x".repeat(longStrings ? random.nextInt(400) : random.nextInt(90));
            default -> "name:" + random.nextInt(1000);
        };
    }

    private static List<String> ordered(Map<String, Double> scores) {
        return scores.keySet().stream()
                .sorted(Comparator.<String>comparingDouble(scores::get).thenComparing(name -> name))
                .toList();
    }

    private static List<String> names(MemberCursor members) {
        List<String> names = new ArrayList<>();
        while (members.next()) {
            names.add(members.name().toString());
        }
        return names;
    }
}
