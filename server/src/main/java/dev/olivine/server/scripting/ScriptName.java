package dev.olivine.server.scripting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A script's SHA-1 or a function's name as a map's key: a view of bytes, in any letter case. */
final class ScriptName {
    private static final long LOWER_CASE = 0x2020202020202020L;
    private static final long SPREAD = 0x9E3779B97F4A7C15L;
    private static final VarHandle EIGHT_BYTES =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final byte[] array;
    private final int from;
    private final int to;

    private ScriptName(byte[] array, int from, int to) {
        this.array = array;
        this.from = from;
        this.to = to;
    }

    static ScriptName of(String name) {
        return new ScriptName(name.getBytes(ISO_8859_1), 0, name.length());
    }

    static ScriptName of(Bytes name) {
        return new ScriptName(name.array(), name.offset(), name.offset() + name.length());
    }

    @Override
    public int hashCode() {
        long hash = 0;
        int at = from;
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            hash = Long.rotateLeft(hash, 29) + ((long) EIGHT_BYTES.get(array, at) | LOWER_CASE);
        }
        for (; at < to; at++) {
            hash = 31 * hash + (array[at] | (byte) LOWER_CASE);
        }
        return Long.hashCode(hash * SPREAD);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ScriptName that
                && to - from == that.to - that.from
                && (Arrays.equals(array, from, to, that.array, that.from, that.to)
                        || differsOnlyInCase(that));
    }

    private boolean differsOnlyInCase(ScriptName that) {
        for (int i = 0; i < to - from; i++) {
            if (lowerCase(array[from + i]) != lowerCase(that.array[that.from + i])) {
                return false;
            }
        }
        return true;
    }

    private static int lowerCase(byte letter) {
        return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
    }
}
