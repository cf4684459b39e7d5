package dev.olivine.server.scripting.lua;

import static dev.olivine.server.scripting.lua.LuaCApi.MEMORY;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

/**
 * Small blocks that Lua has freed, kept to be given out again without a call to the C library. Each
 * size has a list, which is linked through the blocks' first words.
 */
final class FreeBlockCache {
    private static final int STEP_BYTES = 8;
    private static final int MAX_BLOCK_BYTES = 512;
    private static final long MAX_SPARE_BYTES = 4 << 20;

    private final long[] heads = new long[MAX_BLOCK_BYTES / STEP_BYTES + 1];
    private long spareBytes;

    /** What to allocate for a block, so that it can later serve any other of its list. */
    static long roundedUp(long bytes) {
        return (bytes + STEP_BYTES - 1) & -STEP_BYTES;
    }

    /** Returns 0 if it has none of this size. */
    long take(long bytes) {
        long block = bytes > MAX_BLOCK_BYTES ? 0 : heads[list(bytes)];
        if (block != 0) {
            heads[list(bytes)] = MEMORY.get(JAVA_LONG_UNALIGNED, block);
            spareBytes -= roundedUp(bytes);
        }
        return block;
    }

    void keepOrFree(long block, long bytes) {
        if (bytes > MAX_BLOCK_BYTES || spareBytes >= MAX_SPARE_BYTES) {
            LuaCApi.FREE.call(block);
            return;
        }
        MEMORY.set(JAVA_LONG_UNALIGNED, block, heads[list(bytes)]);
        heads[list(bytes)] = block;
        spareBytes += roundedUp(bytes);
    }

    void freeAll() {
        for (int bytes = STEP_BYTES; bytes <= MAX_BLOCK_BYTES; bytes += STEP_BYTES) {
            for (long block = take(bytes); block != 0; block = take(bytes)) {
                LuaCApi.FREE.call(block);
            }
        }
    }

    private static int list(long bytes) {
        return (int) (roundedUp(bytes) / STEP_BYTES);
    }
}
