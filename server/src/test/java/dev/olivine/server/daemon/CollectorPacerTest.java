package dev.olivine.server.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CollectorPacerTest {
    private final CollectorPacer pacer = new CollectorPacer(megabytes(4096));

    @Test
    void aGrowingKeyspaceIsNeverMarked() {
        for (int held = 0; held < 1500; held += 10) {
            assertThat(isDue(held, held + 20, held + 30)).isFalse();
        }
    }

    @Test
    void garbageIsMarkedAtHalfOfWhatIsLive() {
        assertThat(isDue(1000, 1020, 1030)).isFalse();
        assertThat(isDue(1000, 1500, 1510)).isFalse();
        assertThat(isDue(1000, 1540, 1550)).isTrue();
    }

    @Test
    void aFlushIsNoticed() {
        assertThat(isDue(1000, 1020, 1030)).isFalse();
        assertThat(isDue(0, 1020, 1030)).isTrue();
    }

    @Test
    void aHeapThatIsMostlyEmptyIsGivenBack() {
        assertThat(isDue(10, 30, 500)).isTrue();
    }

    @Test
    void aFlushDuringAMarkingIsNoticed() {
        assertThat(isDue(1000, 1020, 1030)).isFalse();
        assertThat(isDue(1000, 1540, 1550)).isTrue();
        assertThat(isDue(0, 1020, 1030)).isTrue();
        assertThat(isDue(0, 20, 32)).isFalse();
    }

    @Test
    void soAreKeysThatCameAndWentDuringOne() {
        assertThat(isDue(0, 20, 32)).isFalse();
        assertThat(isDue(0, 70, 80)).isTrue();
        assertThat(isDue(0, 300, 310)).isTrue();
    }

    @Test
    void aHeapThatMayNotShrinkIsAskedOnceAndStillHasItsGarbageMarked() {
        assertThat(isDue(10, 30, 2048)).isTrue();
        assertThat(isDue(10, 30, 2048)).isFalse();
        assertThat(isDue(10, 35, 2048)).isFalse();
        assertThat(isDue(10, 100, 2048)).isTrue();
    }

    @Test
    void aHeapThatGrewBackIsGivenBackAgain() {
        assertThat(isDue(10, 30, 500)).isTrue();
        assertThat(isDue(10, 30, 34)).isFalse();
        assertThat(isDue(10, 30, 500)).isTrue();
    }

    @Test
    void whatSurvivesAMarkingIsNotTakenForGarbageAgain() {
        assertThat(isDue(100, 120, 130)).isFalse();
        assertThat(isDue(100, 400, 410)).isTrue();
        assertThat(isDue(100, 400, 410)).isFalse();
        assertThat(isDue(100, 410, 420)).isFalse();
    }

    @Test
    void aNearlyFullHeapIsMarkedWhileThereIsStillRoom() {
        assertThat(isDue(3500, 3520, 3530)).isFalse();
        assertThat(isDue(3500, 3750, 3760)).isTrue();
    }

    private boolean isDue(long held, long used, long committed) {
        return pacer.isDue(megabytes(held), megabytes(used), megabytes(committed));
    }

    private static long megabytes(long count) {
        return count << 20;
    }
}
