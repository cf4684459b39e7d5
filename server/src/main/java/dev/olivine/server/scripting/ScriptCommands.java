package dev.olivine.server.scripting;

import static dev.olivine.server.dispatch.api.AclCategory.SCRIPTING;
import static dev.olivine.server.dispatch.api.Command.Scope.EVERY_SHARD;
import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandFlag.ALLOW_BUSY;
import static dev.olivine.server.dispatch.api.CommandFlag.NOSCRIPT;
import static dev.olivine.server.dispatch.api.CommandFlag.STALE;
import static dev.olivine.server.dispatch.api.CommandTip.ALL_SUCCEED;
import static dev.olivine.server.dispatch.api.CommandTip.ALL_TRUE;
import static dev.olivine.server.dispatch.api.CommandTip.ONE_SUCCEEDS;
import static dev.olivine.server.dispatch.api.CommandTip.TO_ALL_NODES;
import static dev.olivine.server.dispatch.api.CommandTip.TO_ALL_SHARDS;

import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.HelpCommand;
import dev.olivine.server.dispatch.api.ServerCall;

/** SCRIPT, which manages EVAL's cache. */
final class ScriptCommands {
    private final ScriptCache cache;
    private final BusyScriptWatchdog watchdog;

    ScriptCommands(ScriptCache cache, BusyScriptWatchdog watchdog) {
        this.cache = cache;
        this.watchdog = watchdog;
    }

    CommandFamily family(CommandTable table) {
        return new CommandFamily(
                "scripting",
                control("script").summary("Manages the script cache.").container(),
                onCache("script|load script")
                        .arity(3)
                        .tips(TO_ALL_NODES, ALL_SUCCEED)
                        .summary("Caches a script and returns its SHA-1.")
                        .differs("It is refused when the cache is full.")
                        .runsWithServer(
                                call ->
                                        call.reply()
                                                .bulk(cache.add(call.nextBytes(), true).name())),
                onCache("script|exists sha1...")
                        .minArity(3)
                        .tips(TO_ALL_SHARDS, ALL_TRUE)
                        .summary("Tells which scripts are cached.")
                        .runsWithServer(this::exists),
                onCache("script|show sha1")
                        .arity(3)
                        .summary("Returns a cached script's source.")
                        .runsWithServer(this::show),
                onCache("script|flush [ASYNC | SYNC]")
                        .minArity(2)
                        .tips(TO_ALL_NODES, ALL_SUCCEED)
                        .summary("Empties the script cache.")
                        .runsWithServer(this::flush),
                kill(Script.ScriptKind.SCRIPT, "script", watchdog),
                control("script|debug YES | SYNC | NO")
                        .minArity(3)
                        .flags(NOSCRIPT)
                        .in(SCRIPTING)
                        .summary("Turns the Lua debugger off.")
                        .differs("There is no debugger, so YES and SYNC are errors.")
                        .runsWithServer(ScriptCommands::debug),
                HelpCommand.of(table, "script", SCRIPTING));
    }

    static Command kill(Script.ScriptKind kind, String parent, BusyScriptWatchdog watchdog) {
        return control(parent + "|kill")
                .arity(2)
                .flags(NOSCRIPT, ALLOW_BUSY)
                .in(SCRIPTING)
                .tips(TO_ALL_SHARDS, ONE_SUCCEEDS)
                .summary("Stops a busy " + parent + " that has not written.")
                .runsWithServer(call -> watchdog.kill(call, kind));
    }

    private static CommandBuilder onCache(String usage) {
        return control(usage).locks(EVERY_SHARD).flags(NOSCRIPT, STALE).in(SCRIPTING);
    }

    private void exists(ServerCall call) {
        call.reply().array(call.remaining());
        while (call.hasNext()) {
            call.reply().flag(cache.find(call.nextBytes()) != null);
        }
    }

    private void show(ServerCall call) {
        ScriptCache.Cached cached = cache.find(call.nextBytes());
        if (cached == null) {
            throw EvalCommands.noScript();
        }
        call.reply().bulk(cached.source());
    }

    private void flush(ServerCall call) {
        var _ = call.accept("ASYNC") || call.accept("SYNC");
        if (call.hasNext()) {
            throw CommandException.error("SCRIPT FLUSH only support SYNC|ASYNC option");
        }
        cache.clear();
        call.reply().ok();
    }

    private static void debug(ServerCall call) {
        if (call.accept("YES") || call.accept("SYNC")) {
            throw CommandException.error(
                    "Olivine has no Lua debugger. Use redis.log, or debug the script on Valkey");
        } else if (!call.accept("NO")) {
            throw CommandException.error("Use SCRIPT DEBUG YES/SYNC/NO");
        }
        call.reply().ok();
    }
}
