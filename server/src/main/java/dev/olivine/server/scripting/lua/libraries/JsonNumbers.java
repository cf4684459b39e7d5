package dev.olivine.server.scripting.lua.libraries;

import dev.olivine.server.scripting.lua.Lua;

import java.lang.foreign.MemorySegment;
import java.util.HexFormat;

/** The numbers in a JSON text. To cjson, a number is as much as C's strtod would take. */
record JsonNumbers(MemorySegment text) {
    /** So many digits are always exact in a double. */
    private static final int EXACT_DIGITS = 15;

    /** Whether it starts with a plus, a leading zero, "0x", "inf" or "nan". */
    boolean isBeyondJson(long start) {
        long at = at(start) == '-' ? start + 1 : start;
        return at(start) == '+'
                || (at(at) == '0' && isDigit(at + 1, false))
                || has(at, "0x")
                || has(at, "inf")
                || has(at, "nan");
    }

    /** Where the number ends, which is at its start if there is none. */
    long end(long start) {
        long at = afterSign(start);
        if (has(at, "inf")) {
            return at + (has(at, "infinity") ? "infinity" : "inf").length();
        } else if (has(at, "nan")) {
            return afterPayload(at + "nan".length());
        }
        boolean hex = has(at, "0x") && afterMantissa(at + 2, true) > at + 2;
        long end = afterMantissa(hex ? at + 2 : at, hex);
        if (end == at) {
            return start;
        } else if (has(end, hex ? "p" : "e") && isDigit(afterSign(end + 1), false)) {
            return afterDigits(afterSign(end + 1), false);
        }
        return end;
    }

    void push(Lua lua, long start, long end) {
        if (end - start <= EXACT_DIGITS && afterDigits(start, false) == end) {
            long whole = 0;
            for (long at = start; at < end; at++) {
                whole = 10 * whole + at(at) - '0';
            }
            lua.pushNumber((double) whole);
            return;
        }
        // Lua reads a string as a number with strtod.
        lua.pushBytes(text, start, end - start);
        double number = lua.toNumber(-1);
        lua.pop(1);
        lua.pushNumber(number);
    }

    /** Steps over digits with at most one point among them, unless there is no digit. */
    private long afterMantissa(long start, boolean hex) {
        long point = afterDigits(start, hex);
        long end = at(point) == '.' ? afterDigits(point + 1, hex) : point;
        return point == start && end == start + 1 ? start : end;
    }

    /** NaN may be followed by a word in parentheses. */
    private long afterPayload(long start) {
        if (at(start) != '(') {
            return start;
        }
        long at = start + 1;
        while (at(at) == '_' || (at(at) < 0x80 && Character.isLetterOrDigit(at(at)))) {
            at++;
        }
        return at(at) == ')' ? at + 1 : start;
    }

    private long afterSign(long at) {
        return at(at) == '-' || at(at) == '+' ? at + 1 : at;
    }

    private long afterDigits(long start, boolean hex) {
        long at = start;
        while (isDigit(at, hex)) {
            at++;
        }
        return at;
    }

    private boolean isDigit(long offset, boolean hex) {
        int c = at(offset);
        return hex ? HexFormat.isHexDigit(c) : c >= '0' && c <= '9';
    }

    /** Whether a word in lower case is at an offset, in any case. */
    private boolean has(long offset, String word) {
        for (int i = 0; i < word.length(); i++) {
            if (Character.toLowerCase(at(offset + i)) != word.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    private int at(long offset) {
        return FixedWidthIntegers.at(text, offset);
    }
}
