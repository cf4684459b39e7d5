package dev.olivine.storage;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

import java.util.Arrays;
import java.util.Random;

class BytesTest {
    @Test
    void everyByteOfARangeCountsInAComparisonAndNoneOutsideIt() {
        for (int length = 0; length <= 40; length++) {
            byte[] array = new byte[length];
            new Random(length).nextBytes(array);
            Bytes bytes = Bytes.of(array);
            for (int changed = 0; changed < length + 2; changed++) {
                byte[] padded = new byte[length + 2];
                bytes.copyTo(padded, 1);
                padded[changed] ^= 1;
                assertThat(bytes.matches(padded, 1, length))
                        .as("length %d, byte %d", length, changed - 1)
                        .isEqualTo(changed == 0 || changed > length);
                assertThat(bytes.matches(padded, 1, length + 1)).isFalse();
            }
        }
    }

    @Test
    void rangesAreOrderedByTheirUnsignedBytesWhateverFollowsThem() {
        Random random = new Random(1);
        for (int round = 0; round < 50_000; round++) {
            byte[] a = new byte[1 + random.nextInt(48)];
            random.nextBytes(a);
            byte[] b = Arrays.copyOf(a, 1 + random.nextInt(48));
            b[random.nextInt(b.length)] = (byte) random.nextInt();
            Bytes first = new Bytes(a, 1, random.nextInt(a.length));
            Bytes second = new Bytes(b, 1, random.nextInt(b.length));
            assertThat(Integer.signum(first.compareTo(second)))
                    .isEqualTo(
                            Integer.signum(
                                    Arrays.compareUnsigned(first.toArray(), second.toArray())));
        }
    }
}
