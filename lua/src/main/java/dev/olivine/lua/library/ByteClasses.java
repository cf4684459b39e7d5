package dev.olivine.lua.library;

import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.Meter;

import java.util.Arrays;

/** Sets of bytes, each a table with one entry for every byte. Callers must not change them. */
final class ByteClasses {
    static final int SIZE = 256;
    static final boolean[] ANY = complement(new boolean[SIZE]);

    private static final boolean[][] SINGLE = new boolean[SIZE][SIZE];

    /** What a percent sign makes of each byte. */
    private static final boolean[][] ESCAPED = SINGLE.clone();

    static {
        for (int c = 0; c < SIZE; c++) {
            SINGLE[c][c] = true;
        }
        defineRanges('a', "AZaz");
        defineRanges('c', "\0\37\177\177");
        defineRanges('d', "09");
        defineRanges('l', "az");
        defineRanges('p', "!/:@[`{~");
        defineRanges('s', "\t\r  ");
        defineRanges('u', "AZ");
        defineRanges('w', "09AZaz");
        defineRanges('x', "09AFaf");
        defineRanges('z', "\0\0");
    }

    private ByteClasses() {}

    static boolean[] only(int c) {
        return SINGLE[c];
    }

    /** Returns a class such as "%d". A byte that names no class stands for itself. */
    static boolean[] escaped(int c) {
        return ESCAPED[c];
    }

    static boolean[] anyOf(String members) {
        boolean[] set = new boolean[SIZE];
        for (int i = 0; i < members.length(); i++) {
            set[members.charAt(i)] = true;
        }
        return set;
    }

    static boolean[] complement(boolean[] set) {
        boolean[] others = new boolean[SIZE];
        for (int c = 0; c < SIZE; c++) {
            others[c] = !set[c];
        }
        return others;
    }

    /** Returns the end of a run of bytes that are all in a set, or else all outside it. */
    static int skip(byte[] text, int from, boolean[] set, boolean members, Meter meter) {
        int at = from;
        while (true) {
            int start = at;
            int end = Blocks.end(start, text.length);
            while (at < end && set[text[at] & 0xFF] == members) {
                at++;
            }
            meter.spend(1 + (at - start) / Blocks.SCANNED_BYTES_PER_STEP);
            if (at < end || end == text.length) {
                return at;
            }
        }
    }

    /** Returns how many bytes come before the first NUL. */
    static int lengthInC(LuaString text, Meter meter) {
        return skip(text.bytes(), 0, only(0), false, meter);
    }

    /** Defines a class from pairs of a first and a last byte, and its capital as all the rest. */
    private static void defineRanges(char name, String ranges) {
        boolean[] set = new boolean[SIZE];
        for (int i = 0; i < ranges.length(); i += 2) {
            Arrays.fill(set, ranges.charAt(i), ranges.charAt(i + 1) + 1, true);
        }
        ESCAPED[name] = set;
        ESCAPED[Character.toUpperCase(name)] = complement(set);
    }
}
