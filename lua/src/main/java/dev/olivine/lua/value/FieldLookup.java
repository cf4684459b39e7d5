package dev.olivine.lua.value;

import org.jspecify.annotations.Nullable;

/**
 * Finds one name in tables, again and again. It tries first where the name was the last time, which
 * is right for the same table and for any that was built the same way.
 */
public final class FieldLookup {
    private final LuaString name;

    /** The equal string that was the key. Comparing with it needs no look at the bytes. */
    private @Nullable Object key;

    private int node;

    public FieldLookup(LuaString name) {
        this.name = name;
        this.key = name;
    }

    public LuaString name() {
        return name;
    }

    int find(HashPart part, Meter meter) {
        return isWhereLast(part) ? node : search(part, meter);
    }

    @Nullable Object valueWhereLast(HashPart part) {
        return isWhereLast(part) ? part.value(node) : null;
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean isWhereLast(HashPart part) {
        return node < part.nodes() && part.key(node) == key;
    }

    @SuppressWarnings("ReferenceEquality")
    private int search(HashPart part, Meter meter) {
        int found = part.find(name, meter);
        if (found != HashPart.ABSENT) {
            node = found;
            if (key != part.key(found)) {
                key = part.key(found);
            }
        }
        return found;
    }
}
