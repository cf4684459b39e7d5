package dev.olivine.cluster.group;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CommitPositionsTest {
    private final CommitPositions positions = new CommitPositions();

    @Test
    void anOutcomeThatClientsMayHaveBeenToldNeverChanges() {
        long position = positions.open();
        positions.settle(position, CommitPositions.CommitOutcome.UNKNOWN);
        positions.settle(position, CommitPositions.CommitOutcome.COMMITTED);
        assertThat(positions.isCommitted(position)).isFalse();
        assertThat(positions.outcomeOf(position))
                .isCompletedWithValue(CommitPositions.CommitOutcome.UNKNOWN);
    }

    @Test
    void aWriteToTwoGroupsOfWhichOneIsLostIsNotCertainlyLost() {
        long one = CommitPositions.withEffects(positions.open());
        long other = positions.open();
        long both = CommitPositions.withSlot(positions.join(one, other), 16_383);
        positions.settle(one, CommitPositions.CommitOutcome.COMMITTED);
        assertThat(positions.outcomeOf(both)).isNotDone();
        positions.settle(other, CommitPositions.CommitOutcome.LOST);
        assertThat(positions.outcomeOf(both))
                .isCompletedWithValue(CommitPositions.CommitOutcome.UNKNOWN);
        assertThat(CommitPositions.wrote(both)).isTrue();
        assertThat(CommitPositions.slotOf(both)).isEqualTo(16_383);
    }
}
