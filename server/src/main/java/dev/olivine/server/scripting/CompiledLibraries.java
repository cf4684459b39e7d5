package dev.olivine.server.scripting;

import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.scripting.FunctionRegistrar.Registered;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.UserData;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * Caches the compiled form of the function libraries.
 *
 * <p>The sources in the keyspace are authoritative. Loading, replay or recovery from a failed log
 * write may change them without telling this class, so each use first recompiles what has changed.
 *
 * <p>The locks of all shards guard the fields. Only {@link #functionCount} may be called without
 * them.
 */
final class CompiledLibraries {
    private static final Logger LOG = LoggerFactory.getLogger(CompiledLibraries.class);
    private static final Duration LOAD_LIMIT = Duration.ofMillis(500);

    /** Recompiling gets more time, so that a loaded machine cannot cost a library its functions. */
    private static final Duration RELOAD_LIMIT = Duration.ofSeconds(10);

    private final Keyspace keyspace;
    private final LazyInterpreters interpreters;
    private @Nullable FunctionRegistrar registrar;
    private List<Bytes> sources = List.of();

    /**
     * Keyed by the source's identity, so that a library that is loaded again gets fresh variables.
     */
    private IdentityHashMap<Bytes, List<Registered>> compiled = new IdentityHashMap<>();

    private volatile Map<ScriptName, Script> functions = Map.of();

    /** The stored libraries that could not be compiled again because memory was short. */
    private final List<Bytes> starved = new ArrayList<>();

    CompiledLibraries(Keyspace keyspace, LazyInterpreters interpreters) {
        this.keyspace = keyspace;
        this.interpreters = interpreters;
    }

    Script function(Bytes name) {
        refresh();
        Script function = functions.get(ScriptName.of(name));
        if (function == null && !starved.isEmpty()) {
            starved.forEach(compiled::remove);
            starved.clear();
            compile(sources, false);
            function = functions.get(ScriptName.of(name));
        }
        if (function == null) {
            throw CommandException.error(
                    starved.isEmpty()
                            ? "Function not found"
                            : "Function not found, and there is not enough memory to load every"
                                    + " library");
        }
        return function;
    }

    List<Registered> functionsOf(Bytes source) {
        refresh();
        return compiled.getOrDefault(source, List.of());
    }

    /** Returns the number of functions as of the last {@link #refresh}. It needs no lock. */
    int functionCount() {
        return functions.size();
    }

    /** Compiles the sources that a command is about to store, or throws and changes nothing. */
    void accept(List<Bytes> next, boolean addsAny) {
        if (addsAny) {
            refresh();
            compile(next, true);
        } else if (next.isEmpty()) {
            compiled = new IdentityHashMap<>();
            functions = Map.of();
            sources = List.of();
            registrar = null;
            starved.clear();
            interpreters.discard(Script.ScriptKind.FUNCTION);
        } else if (registrar != null) {
            // A library may be deleted for the sake of the memory that its variables hold.
            compile(next, false);
            interpreters.of(Script.ScriptKind.FUNCTION).collect();
        }
    }

    @SuppressWarnings("ReferenceEquality")
    void refresh() {
        List<Bytes> stored = keyspace.libraries();
        if (stored != sources) {
            compile(stored, false);
        }
    }

    private void compile(List<Bytes> next, boolean strict) {
        IdentityHashMap<Bytes, List<Registered>> made = new IdentityHashMap<>();
        Map<ScriptName, Script> named = new HashMap<>();
        IdentityHashMap<Bytes, List<Registered>> before = compiled;
        try {
            for (Bytes source : next) {
                List<Registered> library =
                        before.containsKey(source) ? before.get(source) : load(source, strict);
                made.put(source, library);
                for (Registered function : library) {
                    String name = function.script().name();
                    if (named.putIfAbsent(ScriptName.of(name), function.script()) != null
                            && strict) {
                        throw CommandException.error("Function " + name + " already exists");
                    }
                }
            }
        } catch (CommandException e) {
            dropAllBut(made, before);
            throw e;
        }
        dropAllBut(before, made);
        starved.removeIf(source -> !made.containsKey(source));
        compiled = made;
        functions = named;
        sources = next;
    }

    private List<Registered> load(Bytes source, boolean strict) {
        FunctionRegistrar loader = registrar();
        InterpreterMemory memory = interpreters.of(Script.ScriptKind.FUNCTION).memory;
        long shortages = memory.shortages();
        try {
            return loader.load(source, strict ? LOAD_LIMIT : RELOAD_LIMIT);
        } catch (CommandException e) {
            if (strict) {
                throw e;
            } else if (memory.shortages() > shortages) {
                starved.add(source);
            }
            LOG.error(
                    "The library {} has no functions: {}",
                    Shebang.libraryName(source),
                    UserData.of(e.reply()));
            return List.of();
        }
    }

    private void dropAllBut(
            IdentityHashMap<Bytes, List<Registered>> old,
            IdentityHashMap<Bytes, List<Registered>> kept) {
        old.forEach(
                (source, library) -> {
                    if (!kept.containsKey(source)) {
                        registrar().drop(library);
                    }
                });
    }

    private FunctionRegistrar registrar() {
        if (registrar == null) {
            registrar = new FunctionRegistrar(interpreters.of(Script.ScriptKind.FUNCTION));
        }
        return registrar;
    }
}
