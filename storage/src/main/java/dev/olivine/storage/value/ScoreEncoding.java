package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.table.EntryComparator;
import dev.olivine.storage.table.EntryLayout;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** A sorted set's scores, as eight-byte values, and the order that they give its members. */
final class ScoreEncoding {
    /** By score, and then by the member's unsigned bytes. */
    static final EntryComparator ORDER =
            new EntryComparator() {
                @Override
                public Probe probeFor(byte[] packed) {
                    double score = of(packed);
                    Bytes member = EntryLayout.key(packed);
                    return other -> {
                        double its = of(other);
                        return its == score
                                ? EntryLayout.compareKey(other, member)
                                : its < score ? -1 : 1;
                    };
                }

                @Override
                public byte[] boundFor(byte[] packed) {
                    return packed;
                }
            };

    private static final VarHandle DOUBLE =
            MethodHandles.byteArrayViewVarHandle(double[].class, ByteOrder.nativeOrder());

    private ScoreEncoding() {}

    static Bytes encode(double score) {
        byte[] bytes = new byte[Double.BYTES];
        DOUBLE.set(bytes, 0, score);
        return Bytes.of(bytes);
    }

    static double decode(Bytes value) {
        return (double) DOUBLE.get(value.array(), value.offset());
    }

    /** Returns the score of a {@link LargeMemberTable}'s entry, whose value ends its array. */
    static double of(byte[] packed) {
        return endingAt(packed, packed.length);
    }

    static double endingAt(byte[] array, int end) {
        return (double) DOUBLE.get(array, end - Double.BYTES);
    }
}
