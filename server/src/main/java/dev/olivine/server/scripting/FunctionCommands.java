package dev.olivine.server.scripting;

import static dev.olivine.server.command.Category.SCRIPTING;
import static dev.olivine.server.command.Command.Scope.EVERY_SHARD;
import static dev.olivine.server.command.Command.control;
import static dev.olivine.server.command.Flag.ALLOW_BUSY;
import static dev.olivine.server.command.Flag.NOSCRIPT;
import static dev.olivine.server.command.Tip.MERGED_SPECIALLY;
import static dev.olivine.server.command.Tip.NONDETERMINISTIC;
import static dev.olivine.server.command.Tip.TO_ALL_SHARDS;
import static dev.olivine.server.command.Tip.UNORDERED;

import dev.olivine.persistence.rdb.Payload;
import dev.olivine.protocol.Request;
import dev.olivine.server.command.Call;
import dev.olivine.server.command.Command;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.CommandTable;
import dev.olivine.server.command.Family;
import dev.olivine.server.command.Help;
import dev.olivine.server.scripting.Registrar.Registered;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Glob;
import dev.olivine.storage.Keyspace;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The subcommands of FUNCTION that change no library. */
final class FunctionCommands {
    private final Keyspace keyspace;
    private final Libraries libraries;
    private final Supervisor supervisor;

    FunctionCommands(Keyspace keyspace, Libraries libraries, Supervisor supervisor) {
        this.keyspace = keyspace;
        this.libraries = libraries;
        this.supervisor = supervisor;
    }

    Family family(CommandTable table) {
        return new Family(
                "scripting",
                about("function|list [LIBRARYNAME library-name-pattern] [WITHCODE]")
                        .minArity(2)
                        .locks(EVERY_SHARD)
                        .tips(UNORDERED)
                        .summary("Describes libraries and their functions.")
                        .runs(this::list),
                about("function|dump")
                        .arity(2)
                        .locks(EVERY_SHARD)
                        .summary("Returns every library, for FUNCTION RESTORE.")
                        .runs(
                                call ->
                                        call.reply()
                                                .bulk(
                                                        Payload.ofLibraries(
                                                                keyspace.libraries(),
                                                                call::requireMemory))),
                about("function|stats")
                        .arity(2)
                        .flags(ALLOW_BUSY)
                        .locksEveryShardIf(
                                _ -> supervisor.current() == null && !keyspace.monopoly().isHeld())
                        .tips(NONDETERMINISTIC, TO_ALL_SHARDS, MERGED_SPECIALLY)
                        .summary("Describes the function that is busy, and counts the rest.")
                        .runs(this::stats),
                ScriptCommands.kill(Script.Kind.FUNCTION, "function", supervisor),
                Help.of(table, "function", SCRIPTING));
    }

    private static Command.Builder about(String usage) {
        return control(usage).flags(NOSCRIPT).in(SCRIPTING);
    }

    private void list(Call call) {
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
        libraries.catchUp();
        Bytes wanted = folded(pattern == null ? "*" : pattern);
        List<Bytes> sources =
                keyspace.libraries().stream()
                        .filter(source -> Glob.matches(wanted, folded(Shebang.libraryName(source))))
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

    private static Bytes folded(String name) {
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

    private void stats(Call call) {
        if (call.unit().holdsEveryShard()) {
            libraries.catchUp();
        }
        Reply reply = call.reply();
        reply.map(2);
        reply.bulk("running_script");
        if (!supervisor.describeBusyFunction(run -> describe(run, reply))) {
            reply.nil();
        }
        reply.bulk("engines");
        reply.map(1);
        reply.bulk("LUA");
        reply.map(2);
        reply.field("libraries_count", keyspace.libraries().size());
        reply.field("functions_count", libraries.functionCount());
    }

    private void describe(Run run, Reply reply) {
        Request request = run.request;
        reply.map(3);
        reply.field("name", run.script.name());
        reply.bulk("command");
        reply.array(request.count());
        for (int word = 0; word < request.count(); word++) {
            reply.bulk(request.data(), request.offset(word), request.length(word));
        }
        reply.field("duration_ms", supervisor.elapsedMillis());
    }
}
