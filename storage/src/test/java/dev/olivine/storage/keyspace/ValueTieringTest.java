package dev.olivine.storage.keyspace;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.KeyRange;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.value.Entry;

import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.Objects;

class ValueTieringTest {
    private static final Bytes VALUE = Bytes.of("v".repeat(1000));

    private final TestKeyspace store = new TestKeyspace(1, true);
    private final ValueTiering tiering = store.locked.tiering();
    private final Key key = store.key("k");

    @Test
    void aValueThatIsInUseOutlastsTheRest() {
        List<String> names = store.namesInOneShard(100);
        names.forEach(name -> store.db().put(store.key(name), VALUE, NO_DEADLINE));
        long before = store.locked.memory().usedBytes();
        Key hot = store.key(names.getFirst());
        for (int lap = 0; lap < 3; lap++) {
            assertThat(tiering.noteRead(0, hot)).isNull();
            store.cool(Long.MAX_VALUE);
        }
        assertThat(store.locked.tiering().cold().bytes()).isEqualTo(99_000);
        assertThat(before - store.locked.memory().usedBytes()).isBetween(99_000L, 102_000L);
    }

    @Test
    void withoutRoomAValueComesBackOnlyAtItsSecondReading() {
        putCold();
        tiering.offer(0, key, VALUE, false);
        assertThat(tiering.noteRead(0, key)).isNotNull();
        tiering.offer(0, key, VALUE, false);
        assertThat(tiering.noteRead(0, key)).isNull();
        assertThat(store.db().find(key).value()).isEqualTo(VALUE);
    }

    @Test
    void movingAValueTripsNoWatch() {
        store.db().put(key, VALUE, NO_DEADLINE);
        WatchedKeys watch = new WatchedKeys();
        store.db().watch(key, watch);
        store.cool(Long.MAX_VALUE);
        store.cool(Long.MAX_VALUE);
        assertThat(tiering.noteRead(0, key)).isNotNull();
        tiering.offer(0, key, VALUE, true);
        assertThat(watch.hasChanged(store.locked)).isFalse();
    }

    @Test
    void relocationFollowsASwappedDatabaseAndLeavesAViewItsOldAddress() {
        putCold();
        long old = tiering.noteRead(0, key).address();
        tiering.beginRelocation(address -> address == old);
        try (OrderedSnapshot view = store.db().search().orderedSnapshot(store)) {
            store.db().swapWith(1);
            long moved = store.store(VALUE);
            tiering.relocate(0, key, moved);
            assertThat(tiering.noteRead(1, key).address()).isEqualTo(moved);
            assertThat(view.entries(KeyRange.ALL, false).next().coldLocation().address())
                    .isEqualTo(old);
        }
    }

    @Test
    void aValueThatGrowsLongInPlaceCanLeaveMemory() {
        Key longKey = store.key("k".repeat(300));
        for (int length = 0; length < EntryLayout.MIN_DISK_BACKED_BYTES; length++) {
            store.db().patch(longKey, length, Bytes.of("x"));
        }
        store.cool(Long.MAX_VALUE);
        store.cool(Long.MAX_VALUE);
        assertThat(store.locked.tiering().cold().values()).isOne();
    }

    @Test
    void anEntryThatWasReplacedCannotRelocateTheOneThatTookItsBlock() {
        for (int length = 0; length < EntryLayout.MIN_DISK_BACKED_BYTES; length++) {
            store.db().put(key, Bytes.of(new byte[length]), NO_DEADLINE);
            Entry replaced = store.db().stored(key);
            store.db().put(key, Bytes.of(new byte[1000]), NO_DEADLINE);
            putCold();
            ValueLocation location = Objects.requireNonNull(store.db().find(key)).coldLocation();
            replaced.locate(12_345);
            assertThat(Objects.requireNonNull(store.db().find(key)).coldLocation())
                    .isNotNull()
                    .isEqualTo(location);
            store.db().delete(key);
        }
    }

    private void putCold() {
        store.locked.tiering().loadFrom(VALUE.array(), store.store(VALUE));
        store.db().put(key, VALUE, NO_DEADLINE);
    }
}
