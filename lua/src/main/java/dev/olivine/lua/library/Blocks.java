package dev.olivine.lua.library;

import dev.olivine.lua.value.Meter;

/** Cuts a pass over a long string into blocks, between which its script can be stopped. */
final class Blocks {
    /** How many bytes make a step, if they are copied or compared in bulk. */
    static final int COPIED_BYTES_PER_STEP = 128;

    /** How many bytes make a step, if they are looked at one by one. */
    static final int SCANNED_BYTES_PER_STEP = 16;

    private static final int BYTES = 1 << 16;

    private Blocks() {}

    /** Returns where the block that starts at an offset ends. */
    static int end(int from, int limit) {
        return Math.min(limit, from + BYTES);
    }

    /** Like {@link #end}, and counts the work of looking at the whole block. */
    static int take(int from, int limit, Meter meter) {
        int end = end(from, limit);
        meter.spend((end - from) / SCANNED_BYTES_PER_STEP);
        return end;
    }
}
