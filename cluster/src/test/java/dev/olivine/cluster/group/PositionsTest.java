package dev.olivine.cluster.group;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PositionsTest {
    private final Positions positions = new Positions();

    @Test
    void aFateThatClientsMayHaveBeenToldNeverChanges() {
        long position = positions.open();
        positions.settle(position, Positions.Fate.UNKNOWN);
        positions.settle(position, Positions.Fate.KEPT);
        assertThat(positions.isKept(position)).isFalse();
        assertThat(positions.fateOf(position)).isCompletedWithValue(Positions.Fate.UNKNOWN);
    }

    @Test
    void aWriteToTwoGroupsOfWhichOneIsLostIsNotCertainlyLost() {
        long one = Positions.withEffects(positions.open());
        long other = positions.open();
        long both = Positions.withSlot(positions.join(one, other), 16_383);
        positions.settle(one, Positions.Fate.KEPT);
        assertThat(positions.fateOf(both)).isNotDone();
        positions.settle(other, Positions.Fate.LOST);
        assertThat(positions.fateOf(both)).isCompletedWithValue(Positions.Fate.UNKNOWN);
        assertThat(Positions.wrote(both)).isTrue();
        assertThat(Positions.slotOf(both)).isEqualTo(16_383);
    }
}
