package dev.olivine.server.scripting;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.engine.memory.DataLimit;

/**
 * Decides how much memory one interpreter may hold: at most {@code lua-max-memory}, and at most
 * what the heap can spare beside the data and the clients. What it grants is set aside in the
 * {@link DataLimit} until the next grant, so neither of those can take it meanwhile.
 */
final class InterpreterMemory {
    /**
     * This much is granted however full the server is, so that ordinary scripts always run. The
     * heap's plan counts it among the server's own objects.
     */
    private static final long ALWAYS_GRANTED_BYTES = 3 << 19;

    /**
     * The heap that is set aside for each byte that Lua counts. G1 gives a large array whole
     * regions, which can double it, and objects are larger without compressed references.
     */
    private static final int HEAP_BYTES_PER_BYTE = 2;

    /** A grant may grow by this much before it is worth a census to give some back. */
    private static final long TOLERATED_GROWTH_BYTES = 128 * 1024;

    private final Settings settings;
    private final DataLimit dataLimit;

    private long grantedBytes;
    private long setAsideBytes;

    /** The grant that the interpreter needed when it last had no script running. */
    private long restingBytes;

    private long shortages;

    InterpreterMemory(Settings settings, DataLimit dataLimit) {
        this.settings = settings;
        this.dataLimit = dataLimit;
    }

    long maxBytes() {
        return settings.get(SettingCatalog.LUA_MAX_MEMORY);
    }

    /**
     * Returns how much EVAL's cache may hold. That leaves half of the setting to running scripts,
     * and most of the heap to the data.
     */
    long maxCacheBytes() {
        return Math.min(maxBytes() / 2, dataLimit.heapBytesForData() / 8);
    }

    /** See {@link dev.olivine.lua.value.Limits#grant}. */
    long grant(long wantedBytes) {
        long allowed = Math.min(wantedBytes, maxBytes());
        long heapBytes = HEAP_BYTES_PER_BYTE * Math.max(0, allowed - ALWAYS_GRANTED_BYTES);
        setAsideBytes = dataLimit.resizeScriptRoom(setAsideBytes, heapBytes);
        grantedBytes =
                Math.min(allowed, ALWAYS_GRANTED_BYTES + setAsideBytes / HEAP_BYTES_PER_BYTE);
        shortages += grantedBytes < wantedBytes ? 1 : 0;
        return grantedBytes;
    }

    /** Returns how often less was granted than was wanted. */
    long shortages() {
        return shortages;
    }

    /** Returns whether {@code lua-max-memory} has been set below the grant. */
    boolean exceedsSetting() {
        return grantedBytes > maxBytes();
    }

    /** Returns whether the grant has grown since {@link #noteResting}. */
    boolean hasGrown() {
        return grantedBytes > restingBytes + TOLERATED_GROWTH_BYTES;
    }

    /** Notes that the grant is for what outlasts scripts, and nothing else. */
    void noteResting() {
        restingBytes = grantedBytes;
    }
}
