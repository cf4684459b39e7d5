package dev.olivine.storage.keyspace;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.ExpiryMode;
import dev.olivine.storage.Key;

import org.junit.jupiter.api.Test;

import java.util.stream.IntStream;

class DatabaseTest {
    private final TestKeyspace store = new TestKeyspace(1);

    @Test
    void aKeyLivesUntilItsDeadlineAndNoLonger() {
        store.put("k", store.now() + 10);
        store.advance(9);
        assertThat(store.db().read(store.key("k"))).isNotNull();
        store.advance(1);
        assertThat(store.db().read(store.key("k"))).isNull();
        assertThat(store.expired).containsExactly("k");
    }

    @Test
    void aDueKeyCanBeHiddenOrKeptAliveInsteadOfRemoved() {
        store.put("k", store.now());
        store.advance(1);
        store.locked.useExpiry(ExpiryMode.HIDE);
        assertThat(store.db().find(store.key("k"))).isNull();
        assertThat(store.prune()).isZero();
        store.locked.useExpiry(ExpiryMode.IGNORE);
        assertThat(store.db().find(store.key("k"))).isNotNull();
        assertThat(store.expired).isEmpty();
    }

    @Test
    void thePrunerGoesStraightToAFewDueKeysAmongMany() {
        IntStream.range(0, 200_000).forEach(i -> store.put("far" + i, store.now() + 3_600_000));
        IntStream.range(0, 10).forEach(i -> store.put("near" + i, store.now() + 5));
        assertThat(store.prune()).isZero();
        store.advance(6);
        assertThat(store.prune()).isBetween(1, 10);
        assertThat(store.expired).hasSize(10).allMatch(name -> name.startsWith("near"));
    }

    @Test
    void aRandomKeyIsFoundAmongManyThatAreDue() {
        IntStream.range(0, 20_000).forEach(i -> store.put("due" + i, store.now()));
        store.advance(1);
        assertThat(store.db().search().random()).isNull();
        store.put("alive", NO_DEADLINE);
        assertThat(store.db().search().random().key()).hasToString("alive");
    }

    @Test
    void aWatchTripsWhenItsKeyExpiresUnseen() {
        WatchedKeys watch = new WatchedKeys();
        store.put("k", store.now() + 10);
        store.db().watch(store.key("k"), watch);
        store.locked.database(1).put(store.key("k"), Bytes.EMPTY, NO_DEADLINE);
        assertThat(watch.hasChanged(store.locked)).isFalse();
        store.advance(11);
        assertThat(watch.hasChanged(store.locked)).isTrue();
    }

    @Test
    void aUnitCannotReachAShardThatItHasNotLocked() {
        Key key = store.key("k");
        store.locked.unlock();
        store.locked.lock(~key.shardSet());
        assertThatIllegalStateException().isThrownBy(() -> store.db().find(key));
        assertThatIllegalStateException().isThrownBy(() -> store.db().size());
        assertThatIllegalStateException().isThrownBy(() -> store.locked.lock(key.shardSet()));
    }

    @Test
    void appendsAllocateInProportionToTheFinalLength() {
        Key key = store.key("k");
        long allocated = 0;
        for (int length = 0; length < 4_000_000; length += 100) {
            allocated += store.db().patchCost(key, store.db().find(key), length + 100);
            store.db().patch(key, length, Bytes.of(new byte[100]));
        }
        assertThat(allocated).isBetween(4_000_000L, 30_000_000L);
    }

    @Test
    void anEditInPlaceCostsACopyOnlyWhileASnapshotIsOwedTheEntry() {
        Key key = store.key("k");
        store.db().put(key, Bytes.of(new byte[10_000]), NO_DEADLINE);
        assertThat(store.db().editCost(key)).isZero();
        try (Snapshot _ = store.locked.whole().snapshot()) {
            assertThat(store.db().editCost(key)).isGreaterThan(10_000);
            store.db().setDeadline(key, Long.MAX_VALUE);
            assertThat(store.db().editCost(key)).isZero();
        }
    }

    @Test
    void theSizeEstimateIsCloseToTheRealHeap() {
        KeyIndexBuilder.complete(store.locked);
        long heapBefore = TestKeyspace.liveHeap();
        long estimateBefore = store.locked.memory().usedBytes();
        for (int i = 0; i < 400_000; i++) {
            store.db()
                    .put(
                            store.key("key:" + i),
                            Bytes.of(new byte[i % 200]),
                            i % 3 == 0 ? Long.MAX_VALUE : NO_DEADLINE);
        }
        long grown = TestKeyspace.liveHeap() - heapBefore;
        assertThat(store.locked.memory().usedBytes() - estimateBefore)
                .isCloseTo(grown, withinPercentage(10));
    }
}
