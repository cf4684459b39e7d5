package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** A sorted set's scores, as eight-byte values, and the order that they give its members. */
final class ScoreEncoding {
    private static final VarHandle DOUBLE =
            MethodHandles.byteArrayViewVarHandle(double[].class, ByteOrder.nativeOrder());

    private ScoreEncoding() {}

    static Bytes encode(double score) {
        Bytes value = Bytes.of(new byte[Double.BYTES]);
        write(score, value);
        return value;
    }

    static void write(double score, Bytes value) {
        DOUBLE.set(value.array(), value.offset(), score);
    }

    static double decode(Bytes value) {
        return (double) DOUBLE.get(value.array(), value.offset());
    }

    /** Returns a number that orders as the score does, with minus zero equal to zero. */
    static long sortKey(double score) {
        long bits = Double.doubleToRawLongBits(score + 0.0);
        return bits ^ (bits >> 63 >>> 1);
    }

    static double ofSortKey(long sortKey) {
        return Double.longBitsToDouble(sortKey ^ (sortKey >> 63 >>> 1));
    }
}
