package dev.olivine.server.scripting.lua;

import static java.lang.invoke.MethodType.methodType;

import java.lang.foreign.Arena;
import java.lang.invoke.MethodHandles;
import java.util.function.LongSupplier;

/**
 * One interpreter's allocator, which counts its memory and holds it to a limit.
 *
 * <p>Lua answers a refusal with a longjmp. So a block is refused only while Lua's own code runs
 * under a protected call. When Java calls Lua's API, it asks {@link #require} first instead.
 *
 * <p>Lua 5.1 does not collect before it gives up on an allocation, and its collector does the same
 * small step after a large string as after a small one. So garbage would soon fill any limit. Once
 * an eighth is in use, each step is made a whole collection.
 */
final class LuaAllocator {
    /** The largest block, chosen so that any Lua string fits in a Java array. */
    private static final long MAX_BLOCK_BYTES = 1L << 30;

    private static final int SLOT_BYTES = 16;
    private static final int MIN_STACK_BYTES = 45 * SLOT_BYTES;
    private static final int STACK_SLACK_BYTES = 256 * SLOT_BYTES;

    // Options of lua_gc, and their values in percent.
    private static final int COLLECT = 2;
    private static final int SET_PAUSE = 6;
    private static final int SET_STEP = 7;
    private static final int USUAL = 200;
    private static final int EAGER_PAUSE = 150;
    private static final int ENDLESS_STEP = 0;

    private final LongSupplier limitSetting;
    private long mainState;
    private long limit = Long.MAX_VALUE;
    private final FreeBlockCache spare = new FreeBlockCache();
    private long used;
    private long usedAfterCollection;
    private boolean refusing;
    private boolean eager;

    LuaAllocator(LongSupplier limitSetting) {
        this.limitSetting = limitSetting;
    }

    /** Makes the lua_State that lives in this heap. */
    long newState(Arena arena) {
        mainState = LuaCApi.NEW_STATE.call(allocator(arena), 0);
        return mainState;
    }

    /** Returns the address of a lua_Alloc that calls this object. */
    private long allocator(Arena arena) {
        return LuaCApi.callback(
                MethodHandles.lookup(),
                this,
                "reallocate",
                methodType(long.class, long.class, long.class, long.class, long.class),
                arena);
    }

    /** Frees the cached blocks. Call it after Lua has freed all of its own. */
    void close() {
        spare.freeAll();
    }

    long used() {
        return used;
    }

    long limit() {
        return limit;
    }

    /** Before a script: reads the limit, and keeps earlier scripts' garbage from filling it. */
    void prepare() {
        limit = limitSetting.getAsLong();
        usedAfterCollection = Math.min(usedAfterCollection, used);
        if (used > Math.min(usedAfterCollection + limit / 8, limit / 2 + usedAfterCollection / 2)) {
            collect();
        }
        if (eager && used <= limit / 8) {
            collectEagerly(false);
        }
    }

    void collect() {
        LuaCApi.GC.call(mainState, COLLECT, 0);
        usedAfterCollection = used;
    }

    /** Sets whether an allocation may fail, which is safe only where Lua may longjmp. */
    void mayRefuse(boolean safe) {
        refusing = safe;
    }

    void require(long bytes) {
        // Live data just under the limit must not cost a collection for each small block.
        if (!fits(bytes) && used - usedAfterCollection + bytes > limit / 64) {
            collect();
        }
        if (!fits(bytes)) {
            throw LuaError.outOfMemory();
        }
    }

    private boolean fits(long bytes) {
        return bytes <= limit - used && bytes <= MAX_BLOCK_BYTES;
    }

    /** It only sets two numbers, so the allocator may call it. */
    private void collectEagerly(boolean wanted) {
        eager = wanted;
        LuaCApi.GC.call(mainState, SET_PAUSE, wanted ? EAGER_PAUSE : USUAL);
        LuaCApi.GC.call(mainState, SET_STEP, wanted ? ENDLESS_STEP : USUAL);
    }

    @SuppressWarnings({"UnusedMethod", "UnusedVariable"}) // Lua calls it.
    private long reallocate(long context, long block, long oldBytes, long newBytes) {
        return resize(block, oldBytes, newBytes);
    }

    /** Makes, resizes or frees a block. Returns its address, or 0 if there is none. */
    long resize(long block, long oldBytes, long newBytes) {
        if (newBytes == 0) {
            if (block != 0) {
                spare.keepOrFree(block, oldBytes);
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
        long moved = block == 0 ? spare.take(newBytes) : 0;
        if (moved == 0) {
            long slack = mayBeStack ? STACK_SLACK_BYTES : 0;
            moved = LuaCApi.REALLOC.call(block, FreeBlockCache.roundedUp(newBytes) + slack);
        }
        used += moved == 0 ? 0 : newBytes - oldBytes;
        if (!eager && used > limit / 8) {
            collectEagerly(true);
        }
        return moved;
    }
}
