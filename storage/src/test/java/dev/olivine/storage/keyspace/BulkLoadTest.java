package dev.olivine.storage.keyspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.change.ChangeListener;
import dev.olivine.storage.value.Entry;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.concurrent.ForkJoinPool;

class BulkLoadTest {
    private static final int KEYS = 60_000;

    private final TestKeyspace store = new TestKeyspace(1);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itLeavesWhatPuttingOneAtATimeDoes(boolean callerHoldsTheShards) {
        TestKeyspace expected = new TestKeyspace(1);
        if (!callerHoldsTheShards) {
            store.locked.unlock();
        }
        try (BulkLoad load = new BulkLoad(store.keyspace, ForkJoinPool.commonPool())) {
            for (int i = 0; i < KEYS; i++) {
                Key key = store.key("k" + i % 25_000);
                long deadline = i % 5 == 0 ? store.now() + 1 + i : Entry.NO_DEADLINE;
                load.add(2 * i / KEYS, key, Bytes.of("v" + i), deadline, ValueLocation.NO_ADDRESS);
                expected.locked.database(2 * i / KEYS).put(key, Bytes.of("v" + i), deadline);
            }
            load.flush();
        }
        store.advance(0);
        expected.advance(0);

        assertThat(store.keyspace.usedBytes()).isEqualTo(expected.keyspace.usedBytes());
        for (int i = 0; i < KEYS; i++) {
            Key key = store.key("k" + i % 25_000);
            Entry entry = store.locked.database(2 * i / KEYS).find(key);
            Entry wanted = expected.locked.database(2 * i / KEYS).find(key);
            assertThat(entry.value()).isEqualTo(wanted.value());
            assertThat(entry.deadline()).isEqualTo(wanted.deadline());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {40_000, 46_000, 58_000, 116_000})
    void tablesSizedFromACountHoldEveryKeyAndAreNoLargerThanGrownOnes(int keys) {
        TestKeyspace grown = new TestKeyspace(1);
        store.locked.unlock();
        try (BulkLoad load = new BulkLoad(store.keyspace, null)) {
            load.expectKeys(0, keys);
            for (int i = 0; i < keys; i++) {
                Key key = store.key("k" + i);
                load.add(0, key, ValueType.STRING, key, store.now() + 1 + i % 2);
                grown.locked.database(0).put(key, key, store.now() + 1 + i % 2);
            }
            load.flush();
        }
        store.advance(0);
        grown.advance(0);

        assertThat(store.keyspace.usedBytes()).isEqualTo(grown.keyspace.usedBytes());
        store.advance(1);
        for (int i = 0; i < keys; i++) {
            assertThat(store.locked.database(0).contains(store.key("k" + i))).isEqualTo(i % 2 == 1);
        }
    }

    @Test
    void aBatchThatFailsIsReportedOnceWithItsCause() {
        store.locked.unlock();
        RuntimeException failure = new IllegalStateException("no room");
        store.keyspace.addChangeListener(
                _ ->
                        new ChangeListener.Collector() {
                            @Override
                            public void written(int database, Entry entry, boolean created) {
                                throw failure;
                            }

                            @Override
                            public void commit(long logPosition) {}
                        });
        Key key = store.key("k");

        assertThatThrownBy(
                        () -> {
                            try (BulkLoad load = new BulkLoad(store.keyspace, Runnable::run)) {
                                for (int i = 0; i < 1000; i++) {
                                    load.add(0, key, ValueType.STRING, key, Entry.NO_DEADLINE);
                                }
                            }
                        })
                .hasCause(failure)
                .hasNoSuppressedExceptions();
    }

    @Test
    void aLongStringReplacesAShortOneThatWasStillWaiting() {
        store.locked.unlock();
        Bytes longValue = Bytes.of(new byte[5000]);
        try (BulkLoad load = new BulkLoad(store.keyspace, ForkJoinPool.commonPool())) {
            for (Bytes value : List.of(Bytes.of("short"), longValue)) {
                load.add(0, store.key("k"), value, Entry.NO_DEADLINE, ValueLocation.NO_ADDRESS);
            }
            load.flush();
        }
        store.advance(0);

        assertThat(store.locked.database(0).find(store.key("k")).value()).isEqualTo(longValue);
    }
}
