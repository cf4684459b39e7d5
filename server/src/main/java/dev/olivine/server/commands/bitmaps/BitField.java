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
        long bits = bitmap.word(firstByte()) << skipped();
        if (skipped() + width > Long.SIZE) {
            bits |= bitmap.word(firstByte() + Long.BYTES) >>> (Long.SIZE - skipped());
        }
        return fromHighBits(bits);
    }

    /** Returns the bytes that the field overlaps, with {@code number} written into the field. */
    Bytes patch(Bitmap bitmap, long number) {
        long mask = -1L << (Long.SIZE - width);
        long bits = number << (Long.SIZE - width);
        byte[] patch = new byte[Long.BYTES + 1];
        long head = bitmap.word(firstByte()) & ~(mask >>> skipped());
        BitReader.WORDS.set(patch, 0, head | bits >>> skipped());
        if (skipped() + width > Long.SIZE) {
            int inHead = Long.SIZE - skipped();
            long tail = bitmap.word(firstByte() + Long.BYTES) & ~(mask << inHead);
            patch[Long.BYTES] = (byte) ((tail | bits << inHead) >>> (Long.SIZE - Byte.SIZE));
        }
        return new Bytes(patch, 0, (int) (endByte() - firstByte()));
    }

    /** Returns the number of bits before the field in its first byte. */
    private int skipped() {
        return (int) (offset % Byte.SIZE);
    }

    private long fromHighBits(long bits) {
        return signed ? bits >> (Long.SIZE - width) : bits >>> (Long.SIZE - width);
    }
}
