package dev.olivine.storage;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** A sorted set's scores, as eight-byte values, and the order that they give its members. */
final class Scores {
    /** By score, and then by the member's unsigned bytes. */
    static final Ordering ORDER =
            new Ordering() {
                @Override
                public Probe probeFor(byte[] packed) {
                    double score = of(packed);
                    Bytes member = Packed.key(packed);
                    return other -> {
                        double its = of(other);
                        return its == score
                                ? Packed.compareKey(other, member)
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

    private Scores() {}

    static Bytes encode(double score) {
        byte[] bytes = new byte[Double.BYTES];
        DOUBLE.set(bytes, 0, score);
        return Bytes.of(bytes);
    }

    static double decode(Bytes value) {
        return (double) DOUBLE.get(value.array(), value.offset());
    }

    /** The score of a {@link Dictionary}'s entry, whose value ends its array. */
    static double of(byte[] packed) {
        return endingAt(packed, packed.length);
    }

    static double endingAt(byte[] array, int end) {
        return (double) DOUBLE.get(array, end - Double.BYTES);
    }
}
