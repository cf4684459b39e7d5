package dev.olivine.server.commands.bitmaps;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;

/**
 * The part of a string that BITCOUNT or BITPOS looks at. Negative offsets count from its end.
 *
 * @param unit the number of bits that an offset counts: 1 or 8
 * @param hasEnd whether the end was given
 */
record BitRange(long start, long end, int unit, boolean hasEnd) {
    /** Reads {@code [start [end [BYTE | BIT]]]}. */
    static BitRange read(Call call) {
        if (call.remaining() > 3) {
            throw CommandException.syntax();
        }
        long start = call.hasNext() ? call.nextLong() : 0;
        if (!call.hasNext()) {
            return new BitRange(start, -1, Byte.SIZE, false);
        }
        // Valkey reports a bad unit ahead of a bad end.
        int endPosition = call.position();
        call.seek(endPosition + 1);
        boolean inBits = call.accept("BIT");
        if (!inBits && call.hasNext() && !call.accept("BYTE")) {
            throw CommandException.syntax();
        }
        call.seek(endPosition);
        return new BitRange(start, call.nextLong(), inBits ? 1 : Byte.SIZE, true);
    }

    /** Returns the range's first bit in a string of {@code length} bytes. */
    long first(int length) {
        return Math.min(resolve(start, length), units(length)) * unit;
    }

    /** Returns the range's last bit, which is less than the first if the range is empty. */
    long last(int length) {
        return (Math.min(resolve(end, length), units(length) - 1) + 1) * unit - 1;
    }

    /** Returns whether both offsets are negative and reversed. Clamping them could hide that. */
    boolean isReversed() {
        return start < 0 && start > end;
    }

    private long resolve(long offset, int length) {
        return offset < 0 ? Math.max(units(length) + offset, 0) : offset;
    }

    private long units(int length) {
        return (long) length * Byte.SIZE / unit;
    }
}
