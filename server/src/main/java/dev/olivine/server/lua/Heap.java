package dev.olivine.server.lua;

import static java.lang.invoke.MethodType.methodType;

import java.lang.foreign.Arena;
import java.lang.invoke.MethodHandles;
import java.util.function.LongSupplier;

/**
 * One interpreter's allocator, which counts its memory and holds it to a limit.
 *
 * <p>Lua answers a refusal with a longjmp. So a block is refused only while Lua's own code runs
 * under a protected call. When Java calls Lua's API, it asks {@link #require} first instead.
 */
final class Heap {
    /** So that any string fits in a Java array. */
    private static final long MAX_BLOCK_BYTES = 1L << 30;

    private static final int SLOT_BYTES = 16;
    private static final int MIN_STACK_BYTES = 45 * SLOT_BYTES;
    private static final int STACK_SLACK_BYTES = 256 * SLOT_BYTES;

    private final LongSupplier limitSetting;
    private long limit = Long.MAX_VALUE;
    private long used;
    private boolean refusing;

    Heap(LongSupplier limitSetting) {
        this.limitSetting = limitSetting;
    }

    /** A lua_Alloc. */
    long allocator(Arena arena) {
        return Api.callback(
                MethodHandles.lookup(),
                this,
                "reallocate",
                methodType(long.class, long.class, long.class, long.class, long.class),
                arena);
    }

    long used() {
        return used;
    }

    long limit() {
        return limit;
    }

    void readLimit() {
        limit = limitSetting.getAsLong();
    }

    /** Says whether a longjmp would be safe from now on. */
    void mayRefuse(boolean safe) {
        refusing = safe;
    }

    void require(long bytes) {
        if (bytes > limit - used || bytes > MAX_BLOCK_BYTES) {
            throw LuaError.outOfMemory();
        }
    }

    @SuppressWarnings({"UnusedMethod", "UnusedVariable"}) // Lua calls it.
    private long reallocate(long context, long block, long oldBytes, long newBytes) {
        return resize(block, oldBytes, newBytes);
    }

    /** Makes, resizes or frees a block. Returns its address, or 0 if there is none. */
    long resize(long block, long oldBytes, long newBytes) {
        if (newBytes == 0) {
            if (block != 0) {
                Api.FREE.call(block);
                used -= oldBytes;
            }
            return 0;
        } else if (refusing
                && newBytes > oldBytes
                && (newBytes - oldBytes > limit - used || newBytes > MAX_BLOCK_BYTES)) {
            return 0;
        }
        // Lua 5.1.5 copies a vararg function's fixed parameters without making room for them on the
        // stack (CVE-2014-5461). So whatever could be a stack has room for the most there can be.
        boolean mayBeStack = newBytes >= MIN_STACK_BYTES && newBytes % SLOT_BYTES == 0;
        long moved = Api.REALLOC.call(block, newBytes + (mayBeStack ? STACK_SLACK_BYTES : 0));
        used += moved == 0 ? 0 : newBytes - oldBytes;
        return moved;
    }
}
