package dev.olivine.server.scripting;

import static dev.olivine.server.dispatch.api.AclCategory.SCRIPTING;
import static dev.olivine.server.dispatch.api.Command.Scope.EVERY_SHARD;
import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandFlag.ALLOW_BUSY;
import static dev.olivine.server.dispatch.api.CommandFlag.NOSCRIPT;
import static dev.olivine.server.dispatch.api.CommandTip.MERGED_SPECIALLY;
import static dev.olivine.server.dispatch.api.CommandTip.NONDETERMINISTIC;
import static dev.olivine.server.dispatch.api.CommandTip.TO_ALL_SHARDS;
import static dev.olivine.server.dispatch.api.CommandTip.UNORDERED;

import dev.olivine.persistence.rdb.DumpPayload;
import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.HelpCommand;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.scripting.FunctionRegistrar.Registered;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Glob;
import dev.olivine.storage.keyspace.Keyspace;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The subcommands of FUNCTION that change no library. */
final class FunctionCommands {
    private final Keyspace keyspace;
    private final CompiledLibraries libraries;
    private final BusyScriptWatchdog watchdog;

    FunctionCommands(Keyspace keyspace, CompiledLibraries libraries, BusyScriptWatchdog watchdog) {
        this.keyspace = keyspace;
        this.libraries = libraries;
        this.watchdog = watchdog;
    }

    CommandFamily family(CommandTable table) {
        return new CommandFamily(
                "scripting",
                declare("function|list [LIBRARYNAME library-name-pattern] [WITHCODE]")
                        .minArity(2)
                        .locks(EVERY_SHARD)
                        .tips(UNORDERED)
                        .summary("Describes libraries and their functions.")
                        .runsWithServer(this::list),
                declare("function|dump")
                        .arity(2)
                        .locks(EVERY_SHARD)
                        .summary("Returns every library, for FUNCTION RESTORE.")
                        .runsWithServer(
                                call ->
                                        call.reply()
                                                .bulk(
                                                        DumpPayload.ofLibraries(
                                                                keyspace.libraries(),
                                                                call.memory()::require))),
                declare("function|stats")
                        .arity(2)
                        .flags(ALLOW_BUSY)
                        .locksEveryShardIf(
                                _ ->
                                        watchdog.current() == null
                                                && !keyspace.busyScriptGate().isClosed())
                        .tips(NONDETERMINISTIC, TO_ALL_SHARDS, MERGED_SPECIALLY)
                        .summary("Describes the function that is busy, and counts the rest.")
                        .runsWithServer(this::stats),
                ScriptCommands.kill(Script.ScriptKind.FUNCTION, "function", watchdog),
                HelpCommand.of(table, "function", SCRIPTING));
    }

    private static CommandBuilder declare(String usage) {
        return control(usage).flags(NOSCRIPT).in(SCRIPTING);
    }

    private void list(ServerCall call) {
        boolean withCode = false;
        String pattern = null;
        while (call.hasNext()) {
            if (!withCode && call.accept("WITHCODE")) {
                withCode = true;
            } else if (pattern != null || !call.accept("LIBRARYNAME")) {
                throw CommandException.error("Unknown argument " + call.nextText());
            } else if (call.hasNext()) {
                pattern = call.nextText();
            } else {
                throw CommandException.error("library name argument was not given");
            }
        }
        libraries.refresh();
        Bytes wanted = lowerCase(pattern == null ? "*" : pattern);
        List<Bytes> sources =
                keyspace.libraries().stream()
                        .filter(
                                source ->
                                        Glob.matches(
                                                wanted, lowerCase(Shebang.libraryName(source))))
                        .toList();
        Reply reply = call.reply();
        reply.array(sources.size());
        for (Bytes source : sources) {
            List<Registered> functions = libraries.functionsOf(source);
            reply.map(withCode ? 4 : 3);
            reply.field("library_name", Shebang.libraryName(source));
            reply.field("engine", "LUA");
            reply.bulk("functions");
            reply.array(functions.size());
            functions.forEach(function -> describe(function, reply));
            if (withCode) {
                reply.bulk("library_code");
                reply.bulk(source);
            }
        }
    }

    private static Bytes lowerCase(String name) {
        return Bytes.of(name.toLowerCase(Locale.ROOT));
    }

    private static void describe(Registered function, Reply reply) {
        String description = function.description();
        reply.map(3);
        reply.field("name", function.script().name());
        reply.bulk("description");
        reply.bulkOrNil(description == null ? null : Bytes.of(description));
        reply.bulk("flags");
        reply.statusSet(
                Arrays.stream(ScriptFlag.values())
                        .filter(function.script()::has)
                        .map(ScriptFlag::word)
                        .toList());
    }

    private void stats(ServerCall call) {
        if (call.keyspace().holdsEveryShard()) {
            libraries.refresh();
        }
        Reply reply = call.reply();
        reply.map(2);
        reply.bulk("running_script");
        if (!watchdog.describeBusyFunction(run -> describe(run, reply))) {
            reply.nil();
        }
        reply.bulk("engines");
        reply.map(1);
        reply.bulk("LUA");
        reply.map(2);
        reply.field("libraries_count", keyspace.libraries().size());
        reply.field("functions_count", libraries.functionCount());
    }

    private void describe(ScriptRun run, Reply reply) {
        Request request = run.request;
        reply.map(3);
        reply.field("name", run.script.name());
        reply.bulk("command");
        reply.array(request.count());
        for (int word = 0; word < request.count(); word++) {
            reply.bulk(request.data(), request.offset(word), request.length(word));
        }
        reply.field("duration_ms", watchdog.elapsedMillis());
    }
}
