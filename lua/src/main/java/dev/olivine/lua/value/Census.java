package dev.olivine.lua.value;

import org.jspecify.annotations.Nullable;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/**
 * One walk over everything that an interpreter can reach, which adds up its size. It is the mark
 * phase of a collector, and the JVM does the rest. It uses no recursion.
 */
public final class Census {
    private static final int MAX_KEPT_STRING_BYTES = 64;

    private final int number;
    private final Meter meter;
    private final ArrayDeque<HeapObject> untraced = new ArrayDeque<>();
    private final List<TableStorage> withWeakReferences = new ArrayList<>();
    private long bytes;

    Census(int number, Meter meter) {
        this.number = number;
        this.meter = meter;
    }

    /** Counts a value and all that it refers to, unless they are counted already. */
    public void visit(@Nullable Object value) {
        meter.spend(1);
        if (value instanceof HeapObject object && object.lastCensus != number) {
            object.lastCensus = number;
            if (object instanceof LuaString text) {
                bytes += text.trace(this);
            } else {
                untraced.push(object);
            }
        }
    }

    /** Has a table drop its references to garbage, once the walk has shown what that is. */
    void clearLater(TableStorage table) {
        withWeakReferences.add(table);
    }

    /** Counts the work of passing over a reference that keeps nothing alive. */
    void skip() {
        meter.spend(1);
    }

    boolean isGarbage(@Nullable Object value) {
        meter.spend(1);
        return value instanceof HeapObject object
                && object.lastCensus != number
                && !isNeverGarbage(object);
    }

    /**
     * Returns whether a value is a short string, which no table loses. If the key of a removed
     * entry went, a table's order would depend on when there was a census. And a constant such as
     * "" is shared by all interpreters, so another thread's census may have replaced its mark.
     */
    static boolean isNeverGarbage(@Nullable Object value) {
        return value instanceof LuaString text && text.length() <= MAX_KEPT_STRING_BYTES;
    }

    /** Completes the walk, and returns the live bytes. */
    long finish() {
        while (!untraced.isEmpty()) {
            // Tracing adds the strings that it meets to the sum, so read the sum afterwards.
            long own = untraced.pop().trace(this);
            bytes += own;
        }
        withWeakReferences.forEach(table -> table.dropGarbage(this));
        return bytes;
    }
}
