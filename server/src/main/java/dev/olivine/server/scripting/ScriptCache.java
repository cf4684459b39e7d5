package dev.olivine.server.scripting;

import static dev.olivine.server.scripting.Script.ScriptKind.SCRIPT;

import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.vm.Closure;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.zip.CRC32C;

/**
 * The compiled scripts that EVALSHA can run. The locks of all shards guard it.
 *
 * <p>SCRIPT LOAD's scripts stay until they are flushed. As in Valkey, at most 500 that arrived by
 * EVAL are kept, and the least recently used of those make room for others. A SCRIPT LOAD for which
 * there is still no room is refused. The script of the latest EVAL is kept in any case.
 */
final class ScriptCache {
    private static final int MAX_EVALUATED = 500;

    /** The entries in the maps, the names and the other small objects of one script. */
    private static final int OVERHEAD_BYTES = 400;

    /**
     * @param checksum the CRC of the source
     * @param bytes the memory of the source and of its compiled form
     */
    record Cached(ScriptName sha, Script script, Bytes source, int checksum, long bytes) {}

    private final LazyInterpreters interpreters;
    private final LongAdder evictions;
    private final LinkedHashMap<ScriptName, Cached> evaluated =
            new LinkedHashMap<>(16, 0.75f, true);
    private final Map<ScriptName, Cached> loaded = new HashMap<>();

    /** Lets EVAL know a source again in a fraction of the time that SHA-1 takes. */
    private final Map<Integer, Cached> byChecksum = new HashMap<>();

    private long bytes;
    private long loadedBytes;

    ScriptCache(LazyInterpreters interpreters, LongAdder evictions) {
        this.interpreters = interpreters;
        this.evictions = evictions;
    }

    int size() {
        return evaluated.size() + loaded.size();
    }

    long bytes() {
        return bytes;
    }

    /** Returns the script with this SHA-1, or null. */
    @Nullable Cached find(Bytes sha) {
        return find(ScriptName.of(sha));
    }

    /**
     * Returns a cached script, compiling it if necessary. {@code byLoad} is true for SCRIPT LOAD.
     */
    Script add(Bytes source, boolean byLoad) {
        ScriptInterpreter.checkSize(source);
        CRC32C crc = new CRC32C();
        crc.update(source.array(), source.offset(), source.length());
        int checksum = (int) crc.getValue();
        Cached cached = byChecksum.get(checksum);
        if (cached == null || !cached.source().equals(source)) {
            cached = findOrCompile(source, checksum, byLoad);
        }
        // The lookup also marks the script as recently used.
        if (evaluated.get(cached.sha()) != null && byLoad) {
            requireRoomToLoad(cached.bytes());
            loaded.put(cached.sha(), evaluated.remove(cached.sha()));
            loadedBytes += cached.bytes();
        }
        return cached.script();
    }

    void clear() {
        evaluated.clear();
        loaded.clear();
        byChecksum.clear();
        bytes = 0;
        loadedBytes = 0;
        interpreters.discard(SCRIPT);
    }

    private @Nullable Cached find(ScriptName sha) {
        Cached cached = loaded.get(sha);
        return cached == null ? evaluated.get(sha) : cached;
    }

    private Cached findOrCompile(Bytes source, int checksum, boolean byLoad) {
        ScriptInterpreter interpreter = interpreters.of(SCRIPT);
        String sha = Sha1.hex(source, interpreter.lua.meter()::spend);
        Cached cached = find(ScriptName.of(sha));
        try {
            return cached != null ? cached : compile(interpreter, source, sha, checksum, byLoad);
        } finally {
            interpreter.giveBackUnused();
        }
    }

    private Cached compile(
            ScriptInterpreter interpreter, Bytes source, String sha, int checksum, boolean byLoad) {
        Set<ScriptFlag> flags = Shebang.flags(source);
        Closure body =
                interpreter.compile(
                        source, "@user_script", "Error compiling script (new function): ");
        Script script = new Script(SCRIPT, sha, body, flags);
        long ownBytes = OVERHEAD_BYTES + (long) source.length();
        long allBytes = ownBytes + body.codeBytes();
        if (byLoad) {
            requireRoomToLoad(allBytes);
        }
        evictFor(allBytes, byLoad ? 0 : 1);
        try {
            interpreter.keep(script, ownBytes);
        } catch (LuaError e) {
            throw CommandException.error("not enough memory to cache the script");
        }
        if (!evictUntilScriptsCanRun(interpreter) && byLoad) {
            interpreter.drop(script);
            throw new CommandException(
                    "OOM the data leaves no room to load another script. Use SCRIPT FLUSH, or"
                            + " remove data");
        }
        Cached cached =
                new Cached(
                        ScriptName.of(sha), script, Bytes.of(source.toArray()), checksum, allBytes);
        (byLoad ? loaded : evaluated).put(cached.sha(), cached);
        byChecksum.put(checksum, cached);
        bytes += allBytes;
        loadedBytes += byLoad ? allBytes : 0;
        return cached;
    }

    private void requireRoomToLoad(long moreBytes) {
        if (loadedBytes + moreBytes > maxBytes()) {
            throw new CommandException(
                    "OOM loaded scripts may take "
                            + maxBytes()
                            + " bytes, and this one does not fit. Use SCRIPT FLUSH, or raise"
                            + " lua-max-memory or the server's memory");
        }
    }

    private void evictFor(long moreBytes, int moreEvaluated) {
        while (!evaluated.isEmpty()
                && (evaluated.size() + moreEvaluated > MAX_EVALUATED
                        || bytes + moreBytes > maxBytes())) {
            evictOldest();
        }
    }

    /**
     * On a full server, Lua's memory ends before the cache's own limit does. Returns false if there
     * is too little of it even without EVAL's scripts. Half of those go at a time, since each check
     * that fails is a census.
     */
    private boolean evictUntilScriptsCanRun(ScriptInterpreter interpreter) {
        while (!interpreter.hasRoomToRun()) {
            if (evaluated.isEmpty()) {
                return false;
            }
            int staying = evaluated.size() / 2;
            while (evaluated.size() > staying) {
                evictOldest();
            }
        }
        return true;
    }

    private void evictOldest() {
        Cached oldest = evaluated.pollFirstEntry().getValue();
        byChecksum.remove(oldest.checksum(), oldest);
        interpreters.of(SCRIPT).drop(oldest.script());
        bytes -= oldest.bytes();
        evictions.increment();
    }

    private long maxBytes() {
        return interpreters.of(SCRIPT).memory.maxCacheBytes();
    }
}
