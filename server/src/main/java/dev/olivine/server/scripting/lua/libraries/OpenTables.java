package dev.olivine.server.scripting.lua.libraries;

import java.util.Arrays;

/** The tables that a conversion has open, innermost last. The tables are on Lua's stack. */
final class OpenTables {
    private static final int LONGS_PER_TABLE = 3;

    private long[] state = new long[4 * LONGS_PER_TABLE];
    private int depth;
    private int innermost = -LONGS_PER_TABLE;

    int depth() {
        return depth;
    }

    /**
     * Opens a table. {@code size} is its number of values, if the format declares that up front.
     */
    void open(boolean isArray, long size) {
        depth++;
        innermost += LONGS_PER_TABLE;
        if (innermost == state.length) {
            state = Arrays.copyOf(state, 2 * state.length);
        }
        state[innermost] = isArray ? 1 : 0;
        state[innermost + 1] = size;
        state[innermost + 2] = 0;
    }

    void close() {
        depth--;
        innermost -= LONGS_PER_TABLE;
    }

    boolean inArray() {
        return state[innermost] == 1;
    }

    /** Counts one more value of the innermost table, and returns how many that makes. */
    long count() {
        return ++state[innermost + 2];
    }

    boolean isComplete() {
        return state[innermost + 2] == state[innermost + 1];
    }
}
