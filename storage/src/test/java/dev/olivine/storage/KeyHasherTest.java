package dev.olivine.storage;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

class KeyHasherTest {
    private final KeyHasher hasher = new KeyHasher(new SplittableRandom(1));

    @Test
    void everyBitOfAKeyAndItsLengthChangeItsHash() {
        Set<Long> hashes = new HashSet<>();
        for (int length = 0; length <= 40; length++) {
            assertThat(hashes.add(hash(new byte[length]))).isTrue();
            for (int bit = 0; bit < Byte.SIZE * length; bit++) {
                byte[] key = new byte[length];
                key[bit / Byte.SIZE] = (byte) (1 << bit % Byte.SIZE);
                assertThat(hashes.add(hash(key))).as("bit %d of %d bytes", bit, length).isTrue();
            }
        }
    }

    @Test
    void theBytesAroundAKeyDoNotChangeItsHash() {
        byte[] noise = new byte[64];
        new SplittableRandom(2).nextBytes(noise);
        for (int length = 0; length <= 40; length++) {
            assertThat(hasher.hash(noise, 9, length))
                    .isEqualTo(hash(new Bytes(noise, 9, length).toArray()));
        }
    }

    @Test
    void numberedKeysSpreadEvenlyOverShardsAndPositions() {
        int[] counts = new int[Key.SHARDS * 4];
        for (int i = 0; i < 1000 * counts.length; i++) {
            Key key = hasher.key(Bytes.of("user:" + i));
            counts[4 * key.shard() + key.position() / (Key.END_POSITION / 4)]++;
        }
        IntSummaryStatistics spread = IntStream.of(counts).summaryStatistics();
        assertThat(spread.getMin()).isGreaterThan(850);
        assertThat(spread.getMax()).isLessThan(1150);
    }

    @Test
    void anotherSeedGivesOtherHashes() {
        KeyHasher other = new KeyHasher(new SplittableRandom(2));
        for (int length = 0; length <= 40; length++) {
            assertThat(other.hash(new byte[length], 0, length))
                    .isNotEqualTo(hash(new byte[length]));
        }
    }

    private long hash(byte[] key) {
        return hasher.hash(key, 0, key.length);
    }
}
