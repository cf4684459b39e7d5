package dev.olivine.server.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.server.telemetry.HeaviestKeys.WeightedKey;
import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.Test;

class HeaviestKeysTest {
    private final HeaviestKeys keys = new HeaviestKeys();

    @Test
    void aKeyThatTurnsHotLateIsFoundAmongManyAndNeverOverstated() {
        for (int i = 0; i < 20_000; i++) {
            keys.add(Bytes.of("early" + i % 1000), 1);
        }
        for (int i = 0; i < 100_000; i++) {
            keys.add(Bytes.of(i % 200 == 0 ? "hot" : "once" + i), 1);
        }
        WeightedKey hottest = keys.top(1).getFirst();
        assertThat(hottest.key()).hasToString("hot");
        assertThat(hottest.weight()).isBetween(450L, 500L);
        assertThat(keys.top(Integer.MAX_VALUE)).hasSizeLessThanOrEqualTo(HeaviestKeys.MAX_KEYS);
    }

    @Test
    void aKeyIsCopiedAndALongOneIsCut() {
        byte[] buffer = new byte[HeaviestKeys.MAX_KEY_BYTES + 1];
        keys.add(Bytes.of(buffer), 7);
        buffer[0] = 1;
        assertThat(keys.top(1))
                .containsExactly(
                        new WeightedKey(Bytes.of(new byte[HeaviestKeys.MAX_KEY_BYTES]), 7));
    }
}
