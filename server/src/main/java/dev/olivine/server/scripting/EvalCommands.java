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
import static dev.olivine.server.scripting.Script.Kind.FUNCTION;
import static dev.olivine.server.scripting.Script.Kind.SCRIPT;
import static dev.olivine.server.scripting.ScriptFlag.NO_WRITES;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.storage.Bytes;

import java.util.Locale;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * The commands that run a script. They lock every shard: scripts touch keys that they do not name.
 */
final class EvalCommands {
    private final Interpreters interpreters;
    private final ScriptCache cache;
    private final CompiledLibraries libraries;

    EvalCommands(Interpreters interpreters, ScriptCache cache, CompiledLibraries libraries) {
        this.interpreters = interpreters;
        this.cache = cache;
        this.libraries = libraries;
    }

    CommandFamily family() {
        return new CommandFamily(
                "scripting",
                declare("eval script", false, "Runs a Lua script", this::eval),
                declare("eval_ro script", true, "Runs a Lua script", this::eval),
                declare("evalsha sha1", false, "Runs a cached script", this::evalSha),
                declare("evalsha_ro sha1", true, "Runs a cached script", this::evalSha),
                declare("fcall function", false, "Runs a library's function", this::function),
                declare("fcall_ro function", true, "Runs a library's function", this::function));
    }

    static CommandException noScript() {
        return new CommandException("NOSCRIPT No matching script.");
    }

    /** The next argument in lower case, or empty if it is too long or short to be a SHA-1. */
    static String nextSha(Call call) {
        int index = call.position();
        return call.nextBytes().length() == Sha1.HEX_LENGTH
                ? call.request().text(index, Sha1.HEX_LENGTH).toLowerCase(Locale.ROOT)
                : "";
    }

    private Command declare(
            String usage, boolean readOnly, String summary, BiConsumer<Call, Boolean> body) {
        Command.Builder command =
                control(usage + " numkeys [key...] [arg...]")
                        .minArity(3)
                        .keys(new KeySpec.Counted(readOnly ? READ : READ_AND_UPDATE, 3, 1))
                        .withValue()
                        .locks(EVERY_SHARD)
                        .flags(NOSCRIPT, STALE, SKIP_MONITOR, NO_MANDATORY_KEYS)
                        .in(SCRIPTING)
                        .summary(summary + (readOnly ? ", which may not write." : "."));
        return (readOnly ? command.flags(READONLY) : command.mayWrite(this::mayWrite))
                .runs(call -> body.accept(call, readOnly));
    }

    /** One that is unknown counts as writing: an earlier command may yet load it. */
    private boolean mayWrite(Request request) {
        try {
            if (request.is(0, "eval")) {
                Set<ScriptFlag> flags =
                        Shebang.flags(
                                new Bytes(request.data(), request.offset(1), request.length(1)));
                return flags == null || !flags.contains(NO_WRITES);
            }
            String name = request.text(1, request.length(1)).toLowerCase(Locale.ROOT);
            if (request.is(0, "fcall")) {
                return !libraries.function(name).has(NO_WRITES);
            }
            ScriptCache.Cached cached = cache.find(name);
            return cached == null || !cached.script().has(NO_WRITES);
        } catch (CommandException e) {
            return true;
        }
    }

    private void eval(Call call, boolean readOnly) {
        Bytes source = call.nextBytes();
        int keys = Interpreter.keyCount(call, call.nextLong());
        Script script = cache.add(source, false);
        interpreters.of(SCRIPT).run(call, script, keys, readOnly);
    }

    private void evalSha(Call call, boolean readOnly) {
        String sha = nextSha(call);
        if (sha.isEmpty()) {
            throw noScript();
        }
        int keys = Interpreter.keyCount(call, call.nextLong());
        ScriptCache.Cached cached = cache.find(sha);
        if (cached == null) {
            throw noScript();
        }
        interpreters.of(SCRIPT).run(call, cached.script(), keys, readOnly);
    }

    private void function(Call call, boolean readOnly) {
        Script function = libraries.function(call.nextText());
        int keys = Interpreter.keyCount(call, call.nextLong("Bad number of keys provided"));
        interpreters.of(FUNCTION).run(call, function, keys, readOnly);
    }
}
