package dev.olivine.server.commands.bitmaps;

import dev.olivine.storage.Bytes;

/** An integer of 1 to 64 bits, at any bit of a string. One of 64 bits is signed. */
record BitField(boolean signed, int width, long offset) {
    static BitField bit(long offset) {
        return new BitField(false, 1, offset);
    }

    long max() {
        return Long.MAX_VALUE >> (Long.SIZE - width - (signed ? 0 : 1));
    }

    long min() {
        return signed ? ~max() : 0;
    }

    /** What it holds once it has taken the low bits of a number. */
    long wrap(long number) {
        return fromHighBits(number << (Long.SIZE - width));
    }

    long firstByte() {
        return offset / Byte.SIZE;
    }

    /** The length of the shortest string that has all of it. */
    long endByte() {
        return firstByte() + Math.ceilDiv(skipped() + width, Byte.SIZE);
    }

    long read(Bytes value) {
        long head = BitReader.word(value, firstByte());
        long tail = BitReader.byteAt(value, firstByte() + Long.BYTES);
        return fromHighBits(head << skipped() | tail >>> (Byte.SIZE - skipped()));
    }

    /** The bytes of a string that it lies in, as they are with a number written to it. */
    Bytes patch(Bytes value, long number) {
        byte[] patch = new byte[(int) (endByte() - firstByte())];
        long ones = -1L >>> (Long.SIZE - width);
        for (int i = 0; i < patch.length; i++) {
            int bitsAfter = skipped() + width - (i + 1) * Byte.SIZE;
            long mask = shiftRight(ones, bitsAfter);
            long kept = BitReader.byteAt(value, firstByte() + i) & ~mask;
            patch[i] = (byte) (kept | (shiftRight(number, bitsAfter) & mask));
        }
        return Bytes.of(patch);
    }

    /** The bits of its first byte that come before it. */
    private int skipped() {
        return (int) (offset % Byte.SIZE);
    }

    private long fromHighBits(long bits) {
        return signed ? bits >> (Long.SIZE - width) : bits >>> (Long.SIZE - width);
    }

    private static long shiftRight(long bits, int distance) {
        return distance < 0 ? bits << -distance : bits >>> distance;
    }
}
