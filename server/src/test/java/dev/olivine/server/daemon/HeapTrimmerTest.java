package dev.olivine.server.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapTrimmerTest {
    private static final long MB = 1 << 20;

    private final HeapTrimmer trimmer = new HeapTrimmer();

    @Test
    void growingDataIsNeverTrimmed() {
        for (long held = 0; held < 1500; held += 10) {
            assertThat(trimmer.isDue(held * MB, (held + held / 20 + 20) * MB)).isFalse();
        }
    }

    @Test
    void aFlushIsNoticedOnce() {
        assertThat(trimmer.isDue(1000 * MB, 1020 * MB)).isFalse();
        assertThat(trimmer.isDue(0, 1020 * MB)).isTrue();
        trimmer.noteTrimmed(0, 20 * MB);
        assertThat(trimmer.isDue(0, 28 * MB)).isFalse();
    }

    @Test
    void onlyAHeapThatAMarkingLeavesLargerThanItHasBeenIsCompacted() {
        trimmer.noteTrimmed(100 * MB, 130 * MB);
        assertThat(trimmer.isBackToSize(100 * MB, 136 * MB)).isTrue();
        assertThat(trimmer.isBackToSize(50 * MB, 136 * MB)).isFalse();
    }

    @Test
    void whatSurvivesATrimIsTakenForGarbageOnlyOnceItHasGoneAndComeBack() {
        assertThat(trimmer.isDue(100 * MB, 400 * MB)).isTrue();
        trimmer.noteTrimmed(100 * MB, 400 * MB);
        assertThat(trimmer.isDue(100 * MB, 410 * MB)).isFalse();
        assertThat(trimmer.isDue(100 * MB, 120 * MB)).isFalse();
        assertThat(trimmer.isDue(100 * MB, 400 * MB)).isTrue();
    }
}
