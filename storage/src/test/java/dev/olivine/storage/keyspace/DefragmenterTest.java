package dev.olivine.storage.keyspace;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.KeyRange;

import org.junit.jupiter.api.Test;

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
