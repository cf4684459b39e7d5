package dev.olivine.persistence.rdb;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** RDB's checksum: the reflected CRC-64 of Jones's polynomial, 16 bytes at a step. */
final class Crc64 {
    private static final long POLYNOMIAL = Long.reverse(0xAD93D23594C935A9L);
    private static final int STEP_BYTES = 2 * Long.BYTES;
    private static final VarHandle WORD =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** Entry {@code 256 * n + b} is the checksum of byte b followed by n zeros. */
    private static final long[] TABLE = table();

    private Crc64() {}

    static long update(long checksum, byte[] bytes, int offset, int length) {
        long crc = checksum;
        int at = offset;
        int end = offset + length;
        for (; end - at >= STEP_BYTES; at += STEP_BYTES) {
            // The second half does not wait for the checksum so far.
            crc =
                    ofWord((long) WORD.get(bytes, at + Long.BYTES), 0)
                            ^ ofWord(crc ^ (long) WORD.get(bytes, at), Long.BYTES);
        }
        if (end - at >= Long.BYTES) {
            crc = ofWord(crc ^ (long) WORD.get(bytes, at), 0);
            at += Long.BYTES;
        }
        for (; at < end; at++) {
            crc = TABLE[((int) crc ^ bytes[at]) & 0xFF] ^ (crc >>> 8);
        }
        return crc;
    }

    /** Returns the checksum of eight bytes followed by some zeros. */
    private static long ofWord(long word, int zeros) {
        int last = 256 * zeros;
        int low = (int) word;
        int high = (int) (word >>> 32);
        return (TABLE[last + 7 * 256 + (low & 0xFF)] ^ TABLE[last + 6 * 256 + (low >>> 8 & 0xFF)])
                ^ (TABLE[last + 5 * 256 + (low >>> 16 & 0xFF)]
                        ^ TABLE[last + 4 * 256 + (low >>> 24)])
                ^ (TABLE[last + 3 * 256 + (high & 0xFF)]
                        ^ TABLE[last + 2 * 256 + (high >>> 8 & 0xFF)])
                ^ (TABLE[last + 256 + (high >>> 16 & 0xFF)] ^ TABLE[last + (high >>> 24)]);
    }

    private static long[] table() {
        long[] table = new long[256 * STEP_BYTES];
        for (int i = 0; i < table.length; i++) {
            long crc = i < 256 ? i : table[i - 256];
            for (int bit = 0; bit < 8; bit++) {
                crc = (crc >>> 1) ^ ((crc & 1) == 0 ? 0 : POLYNOMIAL);
            }
            table[i] = crc;
        }
        return table;
    }
}
