package dev.olivine.server.scripting;

import static dev.olivine.server.dispatch.api.AclCategory.SCRIPTING;
import static dev.olivine.server.dispatch.api.Command.Scope.EVERY_SHARD;
import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandFlag.NOSCRIPT;
import static dev.olivine.server.dispatch.api.CommandFlag.NO_MANDATORY_KEYS;
import static dev.olivine.server.dispatch.api.CommandFlag.READONLY;
import static dev.olivine.server.dispatch.api.CommandFlag.SKIP_MONITOR;
import static dev.olivine.server.dispatch.api.CommandFlag.STALE;
import static dev.olivine.server.dispatch.api.KeyUse.READ;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_UPDATE;
import static dev.olivine.server.scripting.Script.ScriptKind.FUNCTION;
import static dev.olivine.server.scripting.Script.ScriptKind.SCRIPT;
import static dev.olivine.server.scripting.ScriptFlag.NO_WRITES;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.storage.Bytes;

import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * EVAL, EVALSHA, FCALL and their read-only forms. They lock every shard, because a script may touch
 * keys that it does not declare.
 */
final class EvalCommands {
    private final LazyInterpreters interpreters;
    private final ScriptCache cache;
    private final CompiledLibraries libraries;

    EvalCommands(LazyInterpreters interpreters, ScriptCache cache, CompiledLibraries libraries) {
        this.interpreters = interpreters;
        this.cache = cache;
        this.libraries = libraries;
    }

    CommandFamily family() {
        return new CommandFamily(
                "scripting",
                writing(
                        "eval script",
                        "Runs a Lua script",
                        call -> eval(call, false),
                        this::sourceMayWrite),
                readOnly("eval_ro script", "Runs a Lua script", call -> eval(call, true)),
                writing(
                        "evalsha sha1",
                        "Runs a cached script",
                        call -> evalSha(call, false),
                        this::cachedMayWrite),
                readOnly("evalsha_ro sha1", "Runs a cached script", call -> evalSha(call, true)),
                writing(
                        "fcall function",
                        "Runs a library's function",
                        call -> function(call, false),
                        this::functionMayWrite),
                readOnly(
                        "fcall_ro function",
                        "Runs a library's function",
                        call -> function(call, true)));
    }

    static CommandException noScript() {
        return new CommandException("NOSCRIPT No matching script.");
    }

    /** Validates numkeys against the number of remaining arguments, and returns it. */
    private static int keyCount(ServerCall call, long count) {
        if (count > call.remaining()) {
            throw CommandException.error("Number of keys can't be greater than number of args");
        } else if (count < 0) {
            throw CommandException.error("Number of keys can't be negative");
        }
        return (int) count;
    }

    /** Returns the word that names the script: its source, its SHA-1 or a function's name. */
    private static Bytes scriptWord(Request request) {
        return Arguments.word(request, 1);
    }

    /**
     * Declares a command whose script may write.
     *
     * @param mayWrite whether a request's script lacks the no-writes flag. An unknown or invalid
     *     script counts as writing, since an earlier command of the transaction may yet load it.
     */
    private static Command writing(
            String usage, String summary, Consumer<ServerCall> body, Predicate<Request> mayWrite) {
        return declare(usage, READ_AND_UPDATE)
                .summary(summary + ".")
                .runsScript(mayWrite)
                .runsWithServer(body);
    }

    private static Command readOnly(String usage, String summary, Consumer<ServerCall> body) {
        return declare(usage, READ)
                .summary(summary + ", which may not write.")
                .flags(READONLY)
                .runsWithServer(body);
    }

    private static CommandBuilder declare(String usage, KeyUse keyUse) {
        return control(usage + " numkeys [key...] [arg...]")
                .minArity(3)
                .keys(new KeySpec.Counted(keyUse, 3, 1))
                .withValue()
                .locks(EVERY_SHARD)
                .flags(NOSCRIPT, STALE, SKIP_MONITOR, NO_MANDATORY_KEYS)
                .in(SCRIPTING);
    }

    private boolean sourceMayWrite(Request request) {
        try {
            Set<ScriptFlag> flags = Shebang.flags(scriptWord(request));
            return flags == null || !flags.contains(NO_WRITES);
        } catch (CommandException invalidShebang) {
            return true;
        }
    }

    private boolean cachedMayWrite(Request request) {
        ScriptCache.Cached cached = cache.find(scriptWord(request));
        return cached == null || !cached.script().has(NO_WRITES);
    }

    private boolean functionMayWrite(Request request) {
        try {
            return !libraries.function(scriptWord(request)).has(NO_WRITES);
        } catch (CommandException notFound) {
            return true;
        }
    }

    private void eval(ServerCall call, boolean readOnly) {
        Bytes source = call.nextBytes();
        int keys = keyCount(call, call.nextLong());
        Script script = cache.add(source, false);
        interpreters.of(SCRIPT).run(call, script, keys, readOnly);
    }

    private void evalSha(ServerCall call, boolean readOnly) {
        Bytes sha = call.nextBytes();
        if (sha.length() != Sha1.HEX_LENGTH) {
            throw noScript();
        }
        int keys = keyCount(call, call.nextLong());
        ScriptCache.Cached cached = cache.find(sha);
        if (cached == null) {
            throw noScript();
        }
        interpreters.of(SCRIPT).run(call, cached.script(), keys, readOnly);
    }

    private void function(ServerCall call, boolean readOnly) {
        Script function = libraries.function(call.nextBytes());
        int keys = keyCount(call, call.nextLong("Bad number of keys provided"));
        interpreters.of(FUNCTION).run(call, function, keys, readOnly);
    }
}
