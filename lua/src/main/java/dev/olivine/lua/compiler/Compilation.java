package dev.olivine.lua.compiler;

import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.Meter;
import dev.olivine.lua.vm.Chunk;

/** The work on one source. Until it is closed, what it builds counts as the script's memory. */
final class Compilation implements AutoCloseable {
    /** A syntax error shows this much more of the source's name than a runtime error does. */
    private static final int EXTRA_NAME_LENGTH = 20;

    private static final int CHUNK_BYTES = 64;

    /** The meter is asked for this much ahead, and so not for every token. */
    private static final int STEP_BYTES = 1024;

    final Chunk chunk;
    final Meter meter;
    private long heldBytes;
    private long unusedBytes;

    Compilation(Chunk chunk, Meter meter) {
        this.chunk = chunk;
        this.meter = meter;
        chunk.addBytes(CHUNK_BYTES + chunk.name().length());
    }

    /** Accounts for memory that is garbage once the source is compiled. */
    void hold(long bytes) {
        unusedBytes -= bytes;
        if (unusedBytes < 0) {
            long more = STEP_BYTES - unusedBytes;
            meter.hold(more);
            heldBytes += more;
            unusedBytes = STEP_BYTES;
        }
    }

    /** Accounts for memory that stays with the compiled functions. */
    void keep(long bytes) {
        hold(bytes);
        chunk.addBytes(bytes);
    }

    LuaError error(int line, String message) {
        return LuaError.plain(chunk.shortName(EXTRA_NAME_LENGTH) + ":" + line + ": " + message);
    }

    @Override
    public void close() {
        meter.release(heldBytes);
    }
}
