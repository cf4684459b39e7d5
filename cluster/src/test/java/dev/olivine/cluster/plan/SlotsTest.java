package dev.olivine.cluster.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlotsTest {
    @ParameterizedTest
    @CsvSource({"123456789, 12739", "a, 15495", "b, 3300", "'', 0", "{b}2, 3300", "x{b}{a}, 3300"})
    void aKeyHasTheSlotThatValkeyGivesIt(String key, int slot) {
        assertThat(Slots.of(Bytes.of(key))).isEqualTo(slot);
    }

    @ParameterizedTest
    @CsvSource({"{}{b}", "{b", "b}", "}b{"})
    void bracesThatEncloseNothingAreNoTag(String key) {
        assertThat(Slots.of(Bytes.of(key)))
                .isNotEqualTo(3300)
                .isNotEqualTo(Slots.of(Bytes.of(key + "x")));
    }

    @ParameterizedTest
    @CsvSource({"{b}*, 3300", "w{b}*->f, 3300", "*{b}, -1", "{b*}, -1", "{}*, -1", "w*, -1"})
    void aPatternHasASlotOnlyIfItsTagComesBeforeItsStar(String pattern, int slot) {
        assertThat(Slots.ofPattern(Bytes.of(pattern))).isEqualTo(slot);
    }
}
