package dev.olivine.storage;

import static dev.olivine.storage.Entry.NO_DEADLINE;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

import java.util.List;

class ResidenceTest {
    private static final Bytes VALUE = Bytes.of("v".repeat(1000));

    private final Store store = new Store(1, true);
    private final Residence residence = store.unit.residence();
    private final Key key = store.key("k");

    @Test
    void aValueThatIsInUseOutlastsTheRest() {
        List<String> names = store.namesInOneShard(100);
        names.forEach(name -> store.db().put(store.key(name), VALUE, NO_DEADLINE));
        long before = store.unit.usedBytes();
        Key hot = store.key(names.getFirst());
        for (int lap = 0; lap < 3; lap++) {
            assertThat(residence.use(0, hot)).isNull();
            store.cool(Long.MAX_VALUE);
        }
        assertThat(store.unit.cold().bytes()).isEqualTo(99_000);
        assertThat(before - store.unit.usedBytes()).isEqualTo(99_000);
    }

    @Test
    void withoutRoomAValueComesBackOnlyAtItsSecondReading() {
        putCold();
        residence.offer(0, key, VALUE, false);
        assertThat(residence.use(0, key)).isNotNull();
        residence.offer(0, key, VALUE, false);
        assertThat(residence.use(0, key)).isNull();
        assertThat(store.db().find(key).value()).isEqualTo(VALUE);
    }

    @Test
    void movingAValueTripsNoWatch() {
        store.db().put(key, VALUE, NO_DEADLINE);
        Watch watch = new Watch();
        store.db().watch(key, watch);
        store.cool(Long.MAX_VALUE);
        store.cool(Long.MAX_VALUE);
        assertThat(residence.use(0, key)).isNotNull();
        residence.offer(0, key, VALUE, true);
        assertThat(store.unit.isTripped(watch)).isFalse();
    }

    @Test
    void relocationFollowsASwappedDatabaseAndLeavesAViewItsOldAddress() {
        putCold();
        long old = residence.use(0, key).address();
        store.unit.cut().close();
        try (View view = store.db().search().view(store)) {
            store.db().swapWith(1);
            long moved = store.store(VALUE);
            residence.relocate(0, key, moved, address -> address == old);
            assertThat(residence.use(1, key).address()).isEqualTo(moved);
            assertThat(view.entries(KeyRange.ALL, false).next().coldLocation().address())
                    .isEqualTo(old);
        }
    }

    @Test
    void aValueThatGrowsLongInPlaceCanLeaveMemory() {
        Key longKey = store.key("k".repeat(300));
        for (int length = 0; length < Packed.MIN_FILED_VALUE; length++) {
            store.db().patch(longKey, length, Bytes.of("x"));
        }
        store.cool(Long.MAX_VALUE);
        store.cool(Long.MAX_VALUE);
        assertThat(store.unit.cold().values()).isOne();
    }

    private void putCold() {
        store.unit.loadFrom(VALUE.array(), store.store(VALUE));
        store.db().put(key, VALUE, NO_DEADLINE);
    }
}
