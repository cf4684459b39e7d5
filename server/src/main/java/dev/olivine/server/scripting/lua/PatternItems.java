package dev.olivine.server.scripting.lua;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;

/** A pattern's text, and its items that match one byte: a literal, ".", "%a" or "[set]". */
record PatternItems(MemorySegment text) {
    /** In Lua 5.1, a NUL ends a pattern. */
    static final int END = 0;

    int at(int index) {
        return index < text.byteSize() ? text.get(JAVA_BYTE, index) & 0xFF : END;
    }

    boolean isQuantifier(int index) {
        int c = at(index);
        return c == '*' || c == '+' || c == '-' || c == '?';
    }

    /** Where the item that starts at an index ends. */
    int end(int item) {
        if (at(item) == '%' && at(item + 1) == END) {
            throw LuaError.of("malformed pattern (ends with '%')");
        } else if (at(item) != '[') {
            return item + (at(item) == '%' ? 2 : 1);
        }
        int first = item + (at(item + 1) == '^' ? 2 : 1);
        int index = first;
        while (index == first || at(index) != ']') {
            if (at(index) == END) {
                throw LuaError.of("malformed pattern (missing ']')");
            }
            index += at(index) == '%' && at(index + 1) != END ? 2 : 1;
        }
        return index + 1;
    }

    boolean accepts(int item, int end, int c) {
        return switch (at(item)) {
            case '.' -> true;
            case '%' -> isInClass(at(item + 1), c);
            case '[' ->
                    at(item + 1) == '^'
                            ? !isInSet(item + 2, end - 1, c)
                            : isInSet(item + 1, end - 1, c);
            default -> at(item) == c;
        };
    }

    private boolean isInSet(int first, int end, int c) {
        boolean found = false;
        for (int index = first; index < end && !found; ) {
            if (at(index) == '%') {
                found = isInClass(at(index + 1), c);
                index += 2;
            } else if (at(index + 1) == '-' && index + 2 < end) {
                found = isBetween(at(index), c, at(index + 2));
                index += 3;
            } else {
                found = at(index++) == c;
            }
        }
        return found;
    }

    /** A capital is the complement of its class, and what names no class stands for itself. */
    private static boolean isInClass(int name, int c) {
        boolean complement = isBetween('A', name, 'Z');
        boolean letter = isBetween('a', c | 0x20, 'z');
        boolean digit = isBetween('0', c, '9');
        return switch (complement ? name | 0x20 : name) {
            case 'a' -> complement != letter;
            case 'c' -> complement != (c < ' ' || c == 0x7F);
            case 'd' -> complement != digit;
            case 'l' -> complement != isBetween('a', c, 'z');
            case 'p' -> complement != (isBetween('!', c, '~') && !letter && !digit);
            case 's' -> complement != (c == ' ' || isBetween('\t', c, '\r'));
            case 'u' -> complement != isBetween('A', c, 'Z');
            case 'w' -> complement != (letter || digit);
            case 'x' -> complement != (digit || isBetween('a', c | 0x20, 'f'));
            case 'z' -> complement != (c == 0);
            default -> name == c;
        };
    }

    private static boolean isBetween(int least, int c, int most) {
        return least <= c && c <= most;
    }
}
