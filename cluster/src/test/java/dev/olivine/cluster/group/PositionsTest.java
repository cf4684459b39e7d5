package dev.olivine.cluster.group;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PositionsTest {
    private final CommitPositions positions = new CommitPositions();

    @Test
    void aFateThatClientsMayHaveBeenToldNeverChanges() {
        long position = positions.open();
        positions.settle(position, CommitPositions.Fate.UNKNOWN);
        positions.settle(position, CommitPositions.Fate.KEPT);
        assertThat(positions.isKept(position)).isFalse();
        assertThat(positions.fateOf(position)).isCompletedWithValue(CommitPositions.Fate.UNKNOWN);
    }

    @Test
    void aWriteToTwoGroupsOfWhichOneIsLostIsNotCertainlyLost() {
        long one = CommitPositions.withEffects(positions.open());
        long other = positions.open();
        long both = CommitPositions.withSlot(positions.join(one, other), 16_383);
        positions.settle(one, CommitPositions.Fate.KEPT);
        assertThat(positions.fateOf(both)).isNotDone();
        positions.settle(other, CommitPositions.Fate.LOST);
        assertThat(positions.fateOf(both)).isCompletedWithValue(CommitPositions.Fate.UNKNOWN);
        assertThat(CommitPositions.wrote(both)).isTrue();
        assertThat(CommitPositions.slotOf(both)).isEqualTo(16_383);
    }
}
