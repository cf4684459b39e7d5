package dev.olivine.server.commands.bitmaps;

import dev.olivine.storage.Bytes;

/** An integer of 1 to 64 bits at any bit offset in a string. A 64-bit field is always signed. */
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

    /** Returns the value that the field holds after a number is truncated to its width. */
    long wrap(long number) {
        return fromHighBits(number << (Long.SIZE - width));
    }

    long firstByte() {
        return offset / Byte.SIZE;
    }

    /** Returns the length of the shortest string that contains the whole field. */
    long endByte() {
        return firstByte() + Math.ceilDiv(skipped() + width, Byte.SIZE);
    }

    long read(Bitmap bitmap) {
        Bytes bytes = bitmap.range(firstByte(), endByte());
        long head = BitReader.word(bytes, 0);
        long tail = BitReader.byteAt(bytes, Long.BYTES);
        return fromHighBits(head << skipped() | tail >>> (Byte.SIZE - skipped()));
    }

    /** Returns the bytes that the field overlaps, with {@code number} written into the field. */
    Bytes patch(Bitmap bitmap, long number) {
        Bytes old = bitmap.range(firstByte(), endByte());
        byte[] patch = new byte[(int) (endByte() - firstByte())];
        long ones = -1L >>> (Long.SIZE - width);
        for (int i = 0; i < patch.length; i++) {
            int bitsAfter = skipped() + width - (i + 1) * Byte.SIZE;
            long mask = shiftRight(ones, bitsAfter);
            long kept = BitReader.byteAt(old, i) & ~mask;
            patch[i] = (byte) (kept | (shiftRight(number, bitsAfter) & mask));
        }
        return Bytes.of(patch);
    }

    /** Returns the number of bits before the field in its first byte. */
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
