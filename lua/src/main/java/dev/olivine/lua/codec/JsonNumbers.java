package dev.olivine.lua.codec;

import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.Meter;
import dev.olivine.lua.value.Numerals;

import java.util.HexFormat;
import java.util.Objects;

/** The numbers in a JSON text. To cjson, a number is as much as C's strtod would take. */
record JsonNumbers(LuaString text, Meter meter) {
    /** Whether it starts with a plus, a leading zero, "0x", "inf" or "nan". */
    boolean isBeyondJson(int start) {
        int at = at(start) == '-' ? start + 1 : start;
        return at(start) == '+'
                || (at(at) == '0' && isDigit(at + 1, false))
                || has(at, "0x")
                || has(at, "inf")
                || has(at, "nan");
    }

    /** Where the number ends, which is at its start if there is none. */
    int end(int start) {
        int at = afterSign(start);
        if (has(at, "inf")) {
            return at + (has(at, "infinity") ? "infinity" : "inf").length();
        } else if (has(at, "nan")) {
            return afterPayload(at + "nan".length());
        }
        boolean hex = has(at, "0x") && afterMantissa(at + 2, true) > at + 2;
        int end = afterMantissa(hex ? at + 2 : at, hex);
        if (end == at) {
            return start;
        } else if (has(end, hex ? "p" : "e") && isDigit(afterSign(end + 1), false)) {
            return afterDigits(afterSign(end + 1), false);
        }
        return end;
    }

    Double value(int start, int end) {
        return Objects.requireNonNull(Numerals.parse(text.bytes(), start, end));
    }

    /** Steps over digits with at most one point among them, unless there is no digit. */
    private int afterMantissa(int start, boolean hex) {
        int point = afterDigits(start, hex);
        int end = at(point) == '.' ? afterDigits(point + 1, hex) : point;
        return point == start && end == start + 1 ? start : end;
    }

    /** NaN may be followed by a word in parentheses. */
    private int afterPayload(int start) {
        if (at(start) != '(') {
            return start;
        }
        int at = start + 1;
        while (at(at) == '_' || (at(at) < 0x80 && Character.isLetterOrDigit(at(at)))) {
            meter.spend(1);
            at++;
        }
        return at(at) == ')' ? at + 1 : start;
    }

    private int afterSign(int at) {
        return at(at) == '-' || at(at) == '+' ? at + 1 : at;
    }

    private int afterDigits(int start, boolean hex) {
        int at = start;
        while (isDigit(at, hex)) {
            meter.spend(1);
            at++;
        }
        return at;
    }

    private boolean isDigit(int offset, boolean hex) {
        int c = at(offset);
        return hex ? HexFormat.isHexDigit(c) : c >= '0' && c <= '9';
    }

    /** Whether a word in lower case is at an offset, in any case. */
    private boolean has(int offset, String word) {
        for (int i = 0; i < word.length(); i++) {
            if (Character.toLowerCase(at(offset + i)) != word.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    private int at(int offset) {
        return text.at(offset);
    }
}
