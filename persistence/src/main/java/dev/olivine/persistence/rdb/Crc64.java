package dev.olivine.persistence.rdb;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** RDB's checksum: the reflected CRC-64 of Jones's polynomial, eight bytes at a step. */
final class Crc64 {
    private static final long POLYNOMIAL = Long.reverse(0xAD93D23594C935A9L);
    private static final VarHandle WORD =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** Entry {@code 256 * n + b} is the checksum of byte b followed by n zeros. */
    private static final long[] TABLE = table();

    private Crc64() {}

    static long update(long checksum, byte[] bytes, int offset, int length) {
        long crc = checksum;
        int at = offset;
        int end = offset + length;
        for (; end - at >= Long.BYTES; at += Long.BYTES) {
            long word = crc ^ (long) WORD.get(bytes, at);
            crc = 0;
            for (int n = 0; n < Long.BYTES; n++) {
                crc ^= TABLE[256 * (7 - n) + ((int) (word >>> (8 * n)) & 0xFF)];
            }
        }
        for (; at < end; at++) {
            crc = TABLE[((int) crc ^ bytes[at]) & 0xFF] ^ (crc >>> 8);
        }
        return crc;
    }

    private static long[] table() {
        long[] table = new long[256 * Long.BYTES];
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
