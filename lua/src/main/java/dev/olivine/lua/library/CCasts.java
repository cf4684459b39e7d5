package dev.olivine.lua.library;

/** Converts numbers as C does on x86-64, where one that is out of range does not saturate. */
final class CCasts {
    private CCasts() {}

    static long toLong(double number) {
        return number < 0x1p63 ? (long) number : Long.MIN_VALUE;
    }

    static long toUnsignedLong(double number) {
        return number >= 0x1p63 ? toLong(number - 0x1p63) ^ Long.MIN_VALUE : toLong(number);
    }
}
