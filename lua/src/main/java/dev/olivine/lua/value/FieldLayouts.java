package dev.olivine.lua.value;

import org.jspecify.annotations.Nullable;

import java.util.Objects;

/**
 * Gives a new table all its fields at once, with the result of setting them one by one.
 *
 * <p>A table cannot simply be made large enough, because the order of its keys depends on each size
 * that it has had. But that order follows from the keys' hashes alone, and documents mostly repeat
 * a few lists of names. So this remembers where the keys of recent lists ended up. That takes at
 * most about 100 KB, which no script pays for.
 */
public final class FieldLayouts {
    public static final int MAX_FIELDS = 32;

    private static final int SLOTS = 128;

    /** Keys with these hashes, which all differ, go to these nodes of a copy of the pattern. */
    @SuppressWarnings("ArrayRecordComponent")
    private record KnownLayout(int[] hashes, int[] nodes, HashPart pattern) {}

    private final FieldNames names = new FieldNames();
    private final @Nullable KnownLayout[] layouts = new KnownLayout[SLOTS];

    /** Identifies the list that last missed in each slot. One that never recurs is not recorded. */
    private final int[] lastMisses = new int[SLOTS];

    /** Returns the bytes between two offsets as a string that is to be a key. */
    public LuaString name(byte[] source, int from, int to, Meter meter) {
        return names.of(source, from, to, meter);
    }

    /**
     * Sets the first {@code count} fields.
     *
     * @param table one that has never had an entry
     * @param fields for each of at most {@link #MAX_FIELDS}, a string and then a value other than
     *     nil
     */
    public void fill(LuaTable table, Object[] fields, int count, Meter meter) {
        int signature = 0;
        for (int i = 0; i < count; i++) {
            signature = 31 * signature + hashAt(fields, i);
        }
        int slot = (signature ^ signature >>> 16) & (SLOTS - 1);
        KnownLayout layout = layouts[slot];
        if (layout != null && matches(layout, fields, count)) {
            meter.charge(HashPart.bytesOf(layout.pattern.nodes()));
            HashPart part = layout.pattern.copyChains();
            for (int i = 0; i < count; i++) {
                part.setEntry(layout.nodes[i], fields[2 * i], fields[2 * i + 1]);
            }
            table.hash = part;
            return;
        }
        for (int i = 0; i < count; i++) {
            table.set(fields[2 * i], fields[2 * i + 1]);
        }
        if (lastMisses[slot] == signature && count > 0) {
            layouts[slot] = record(Objects.requireNonNull(table.hash), fields, count, meter);
        }
        lastMisses[slot] = signature;
    }

    private static boolean matches(KnownLayout layout, Object[] fields, int count) {
        boolean matches = layout.hashes.length == count;
        for (int i = 0; matches && i < count; i++) {
            matches = layout.hashes[i] == hashAt(fields, i);
        }
        return matches;
    }

    /** Returns null if two keys have one hash, since only their bytes could say if they are one. */
    private static @Nullable KnownLayout record(
            HashPart part, Object[] fields, int count, Meter meter) {
        int[] hashes = new int[count];
        int[] nodes = new int[count];
        for (int i = 0; i < count; i++) {
            hashes[i] = hashAt(fields, i);
            nodes[i] = part.find(fields[2 * i], meter);
            for (int earlier = 0; earlier < i; earlier++) {
                if (hashes[earlier] == hashes[i]) {
                    return null;
                }
            }
        }
        return new KnownLayout(hashes, nodes, part.copyChains());
    }

    private static int hashAt(Object[] fields, int field) {
        return ((LuaString) fields[2 * field]).hashCode();
    }
}
