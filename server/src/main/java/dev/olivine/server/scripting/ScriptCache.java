package dev.olivine.server.scripting;

import static dev.olivine.server.scripting.Script.Kind.SCRIPT;

import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.LinkedHashMap;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;

/**
 * The scripts that EVALSHA knows. As in Valkey, 500 of those that came by EVAL are kept. All
 * together may take a quarter of Lua's memory; past that the least recently used go, EVAL's first.
 */
final class ScriptCache {
    private static final int MAX_EVALUATED = 500;

    record Cached(Script script, Bytes source) {
        /** An estimate of the source and of its compiled form. */
        long bytes() {
            return 512 + 4L * source.length();
        }
    }

    private final Interpreters interpreters;
    private final LongAdder evictions;
    private final LinkedHashMap<String, Cached> evaluated = new LinkedHashMap<>(16, 0.75f, true);
    private final LinkedHashMap<String, Cached> loaded = new LinkedHashMap<>(16, 0.75f, true);
    private long bytes;

    ScriptCache(Interpreters interpreters, LongAdder evictions) {
        this.interpreters = interpreters;
        this.evictions = evictions;
    }

    int size() {
        return evaluated.size() + loaded.size();
    }

    long bytes() {
        return bytes;
    }

    /** Takes lower case. */
    @Nullable Cached find(String sha) {
        Cached cached = loaded.get(sha);
        return cached == null ? evaluated.get(sha) : cached;
    }

    /** Finds or compiles a script. Takes whether it comes by SCRIPT LOAD. */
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
            makeRoom(cached.bytes(), byLoad ? 0 : 1);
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

    private void makeRoom(long moreBytes, int moreEvaluated) {
        while (evaluated.size() + moreEvaluated > MAX_EVALUATED
                || (size() > 0 && bytes + moreBytes > interpreters.maxBytes() / 4)) {
            Cached oldest = (evaluated.isEmpty() ? loaded : evaluated).pollFirstEntry().getValue();
            interpreters.of(SCRIPT).lua.drop(oldest.script().kept());
            bytes -= oldest.bytes();
            evictions.increment();
        }
    }
}
