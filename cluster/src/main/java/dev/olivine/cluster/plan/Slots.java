package dev.olivine.cluster.plan;

import dev.olivine.server.dispatch.api.RequestRoute;
import dev.olivine.storage.Bytes;

/** Redis Cluster's hash slots. */
public final class Slots {
    public static final int COUNT = RequestRoute.SLOTS;

    /** Stands for the slot of a request that names no key. */
    public static final int NONE = -1;

    private static final int POLYNOMIAL = 0x1021;

    /** CRC-16/XMODEM of each byte. */
    private static final char[] CRC = new char[256];

    static {
        for (int value = 0; value < CRC.length; value++) {
            int crc = value << Byte.SIZE;
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                crc = (crc & 0x8000) == 0 ? crc << 1 : (crc << 1) ^ POLYNOMIAL;
            }
            CRC[value] = (char) crc;
        }
    }

    private Slots() {}

    public static int of(Bytes key) {
        return of(key.array(), key.offset(), key.length());
    }

    /** Returns a key's slot: that of its hash tag, if the first braces in it enclose anything. */
    public static int of(byte[] data, int offset, int length) {
        int end = offset + length;
        int open = indexOf('{', data, offset, end);
        int close = indexOf('}', data, open + 1, end);
        return close < end && close > open + 1
                ? hash(data, open + 1, close)
                : hash(data, offset, end);
    }

    /** Returns the slot of every key that a pattern of SORT can name, or {@link #NONE}. */
    public static int ofPattern(Bytes pattern) {
        byte[] data = pattern.array();
        int star = indexOf('*', data, pattern.offset(), pattern.offset() + pattern.length());
        int open = indexOf('{', data, pattern.offset(), star);
        int close = indexOf('}', data, open + 1, star);
        return close < star && close > open + 1 ? hash(data, open + 1, close) : NONE;
    }

    private static int indexOf(char wanted, byte[] data, int from, int end) {
        int at = from;
        while (at < end && data[at] != wanted) {
            at++;
        }
        return at;
    }

    private static int hash(byte[] data, int from, int end) {
        int crc = 0;
        for (int at = from; at < end; at++) {
            crc = (crc << Byte.SIZE) ^ CRC[((crc >>> Byte.SIZE) ^ data[at]) & 0xFF];
        }
        return crc & (COUNT - 1);
    }
}
