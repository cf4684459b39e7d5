package dev.olivine.storage.keyspace;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.KeyRange;
import dev.olivine.storage.value.Entry;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

class DefragmenterTest {
    private final TestKeyspace store = new TestKeyspace(1);
    private final List<String> names = store.namesInOneShard(20_000);

    @Test
    void theSpaceOfDeletedKeysComesBackAndTheRestKeepTheirValuesAndOrder() {
        names.forEach(name -> put(name, 200));
        store.db().search().range(KeyRange.ALL, false);
        List<String> kept =
                new ArrayList<>(
                        names.stream().filter(name -> name.endsWith("7")).sorted().toList());
        names.stream()
                .filter(name -> !name.endsWith("7"))
                .forEach(name -> store.db().delete(store.key(name)));
        assertThat(store.keyspace.fragmentedBytes()).isGreaterThan(3_000_000);

        while (Defragmenter.step(store.locked, 0, Defragmenter.Tolerance.LOW)) {
            store.checkAllocators();
        }

        assertThat(store.keyspace.fragmentedBytes()).isLessThan(200_000);
        store.db()
                .search()
                .range(KeyRange.ALL, false)
                .forEachRemaining(
                        entry ->
                                assertThat(entry.value())
                                        .isEqualTo(valueOf(kept.removeFirst(), 200)));
        assertThat(kept).isEmpty();
    }

    @Test
    void writersThatChangeEveryValuesSizeKeepTheirTableFromGrowingWithoutBound() {
        Random random = new Random(1);
        for (int length = 40; length < 600; length += 60) {
            Collections.shuffle(names, random);
            for (String name : names) {
                put(name, length);
            }
            assertThat(store.keyspace.fragmentedBytes())
                    .isLessThan(store.locked.memory().usedBytes() / 5 + 500_000);
        }
    }

    /** A long value among short ones seldom fits in what is left of a slab, wherever it moves. */
    @ParameterizedTest
    @ValueSource(ints = {3_000, 8_000, 12_304, 15_500})
    void defragmentingEndsWhenLongAndShortValuesTakeTurns(int length) {
        for (int i = 0; i < 1000; i++) {
            put(names.get(i), i % 2 == 0 ? length : 40);
        }
        names.subList(0, 100).forEach(name -> store.db().delete(store.key(name)));

        int steps = 0;
        while (Defragmenter.step(store.locked, 0, Defragmenter.Tolerance.LOW)) {
            assertThat(++steps).isLessThan(500);
        }

        store.checkAllocators();
        assertThat(store.keyspace.fragmentedBytes())
                .isLessThan(store.locked.memory().usedBytes() / 30 + 150_000);
        for (int i = 100; i < 1000; i++) {
            assertThat(Entry.valueOrEmpty(store.db().find(store.key(names.get(i)))))
                    .isEqualTo(valueOf(names.get(i), i % 2 == 0 ? length : 40));
        }
    }

    @Test
    void nothingMovesUnderAnOrderedSnapshot() {
        names.forEach(name -> put(name, 200));
        names.subList(1, names.size()).forEach(name -> store.db().delete(store.key(name)));
        try (OrderedSnapshot _ = store.db().search().orderedSnapshot(store)) {
            assertThat(Defragmenter.step(store.locked, 0, Defragmenter.Tolerance.LOW)).isFalse();
        }
        assertThat(Defragmenter.step(store.locked, 0, Defragmenter.Tolerance.LOW)).isTrue();
    }

    private void put(String name, int length) {
        store.db().put(store.key(name), valueOf(name, length), NO_DEADLINE);
    }

    private static Bytes valueOf(String name, int length) {
        return Bytes.of(name + "-".repeat(length - name.length()));
    }
}
