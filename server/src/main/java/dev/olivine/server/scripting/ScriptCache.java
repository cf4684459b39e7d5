package dev.olivine.server.scripting;

import static dev.olivine.server.scripting.Script.ScriptKind.SCRIPT;

import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.LinkedHashMap;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;

/**
 * The compiled scripts that EVALSHA can run. The locks of all shards guard it.
 *
 * <p>As in Valkey, at most 500 scripts that arrived by EVAL are kept. The whole cache may take a
 * quarter of Lua's memory limit. Beyond that the least recently used scripts are evicted, those
 * from EVAL before those from SCRIPT LOAD.
 */
final class ScriptCache {
    private static final int MAX_EVALUATED = 500;

    record Cached(Script script, Bytes source) {
        /** Estimates the memory that the source and its compiled form take. */
        long bytes() {
            return 512 + 4L * source.length();
        }
    }

    private final LazyInterpreters interpreters;
    private final LongAdder evictions;
    private final LinkedHashMap<String, Cached> evaluated = new LinkedHashMap<>(16, 0.75f, true);
    private final LinkedHashMap<String, Cached> loaded = new LinkedHashMap<>(16, 0.75f, true);
    private long bytes;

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

    /** Returns the script with this lower-case SHA-1, or null. */
    @Nullable Cached find(String sha) {
        Cached cached = loaded.get(sha);
        return cached == null ? evaluated.get(sha) : cached;
    }

    /**
     * Returns a cached script, compiling it if necessary. {@code byLoad} is true for SCRIPT LOAD.
     */
    Script add(Bytes source, boolean byLoad) {
        Interpreter.checkSize(source);
        String sha = Sha1.hex(source);
        Cached cached = find(sha);
        if (cached == null) {
            Set<ScriptFlag> flags = Shebang.flags(source);
            int kept =
                    interpreters
                            .of(SCRIPT)
                            .compile(
                                    source,
                                    "user_script",
                                    "Error compiling script (new function): ");
            cached = new Cached(new Script(SCRIPT, sha, kept, flags), Bytes.of(source.toArray()));
            evictFor(cached.bytes(), byLoad ? 0 : 1);
            bytes += cached.bytes();
            (byLoad ? loaded : evaluated).put(sha, cached);
        } else if (byLoad && evaluated.remove(sha) != null) {
            loaded.put(sha, cached);
        }
        return cached.script();
    }

    void clear() {
        evaluated.clear();
        loaded.clear();
        bytes = 0;
        interpreters.discard(SCRIPT);
    }

    private void evictFor(long moreBytes, int moreEvaluated) {
        while (evaluated.size() + moreEvaluated > MAX_EVALUATED
                || (size() > 0 && bytes + moreBytes > interpreters.maxBytes() / 4)) {
            Cached oldest = (evaluated.isEmpty() ? loaded : evaluated).pollFirstEntry().getValue();
            interpreters.of(SCRIPT).lua.drop(oldest.script().kept());
            bytes -= oldest.bytes();
            evictions.increment();
        }
    }
}
