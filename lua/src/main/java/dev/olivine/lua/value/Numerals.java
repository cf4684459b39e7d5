package dev.olivine.lua.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;

/** Reads and writes numbers as Lua does. */
public final class Numerals {
    private Numerals() {}

    /** Returns the number that the bytes spell, with any space around it, or else null. */
    public static @Nullable Double parse(byte[] text, int from, int to) {
        try {
            return Double.valueOf(new String(text, from, to - from, ISO_8859_1));
        } catch (NumberFormatException e) {
            return null;
        }
    }

    /** Returns a number as C's {@code %.14g} prints it. */
    public static byte[] format(double number) {
        return (number == (long) number ? Long.toString((long) number) : Double.toString(number))
                .getBytes(ISO_8859_1);
    }
}
