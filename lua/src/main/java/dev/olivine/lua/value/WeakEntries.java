package dev.olivine.lua.value;

import org.jspecify.annotations.Nullable;

/**
 * Which of a table's references do not keep an object alive, as its metatable's {@code __mode}
 * says. The key of a removed entry is weak in every table, unless it is a short string.
 */
record WeakEntries(boolean keys, boolean values) {
    private static final WeakEntries NONE = new WeakEntries(false, false);
    private static final int MAX_MODE_BYTES = 16;

    static WeakEntries of(@Nullable Object mode) {
        if (mode instanceof LuaString text) {
            String letters = text.toString(MAX_MODE_BYTES);
            return new WeakEntries(letters.contains("k"), letters.contains("v"));
        }
        return NONE;
    }

    /** Shows a census the strong references of a table, and returns whether it has any others. */
    boolean trace(Census census, @Nullable Object[] array, int slots, @Nullable HashPart hash) {
        boolean hasRemoved = false;
        for (int slot = 0; slot < slots; slot++) {
            visit(census, array[slot], values);
        }
        for (int node = 0; hash != null && node < hash.nodes(); node++) {
            if (hash.value(node) == null && !Census.isNeverGarbage(hash.key(node))) {
                census.skip();
                hasRemoved |= hash.key(node) instanceof HeapObject;
            } else {
                visit(census, hash.key(node), keys);
                visit(census, hash.value(node), values);
            }
        }
        return keys || values || hasRemoved;
    }

    /** Removes the entries whose key or value a census did not reach. */
    static void dropGarbage(Census census, HashPart hash) {
        for (int node = 0; node < hash.nodes(); node++) {
            if (census.isGarbage(hash.key(node))) {
                hash.collect(node);
            } else if (census.isGarbage(hash.value(node))) {
                hash.setValue(node, null);
            }
        }
    }

    /** A string is a value and not an object, so no weak table loses one. */
    private static void visit(Census census, @Nullable Object value, boolean weak) {
        if (!weak || value instanceof LuaString) {
            census.visit(value);
        } else {
            census.skip();
        }
    }
}
