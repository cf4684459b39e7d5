package dev.olivine.server.scripting;

import static dev.olivine.server.dispatch.api.AclCategory.SCRIPTING;
import static dev.olivine.server.dispatch.api.Command.Scope.EVERY_SHARD;
import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.CommandFlag.NOSCRIPT;
import static dev.olivine.server.dispatch.api.CommandTip.ALL_SUCCEED;
import static dev.olivine.server.dispatch.api.CommandTip.TO_ALL_SHARDS;

import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.persistence.rdb.DumpPayload;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** FUNCTION LOAD, DELETE, FLUSH and RESTORE, which change the library sources in the keyspace. */
public final class LibraryCommands {
    private final Keyspace keyspace;

    /** Null during replay, which trusts the log and so does not need Lua. */
    private final @Nullable CompiledLibraries libraries;

    LibraryCommands(Keyspace keyspace, @Nullable CompiledLibraries libraries) {
        this.keyspace = keyspace;
        this.libraries = libraries;
    }

    public static CommandFamily forReplay(Keyspace keyspace) {
        return new LibraryCommands(keyspace, null).family();
    }

    CommandFamily family() {
        return new CommandFamily(
                "scripting",
                control("function").summary("Manages function libraries.").container(),
                change("function|load [REPLACE] function-code")
                        .minArity(3)
                        .grows()
                        .summary("Adds a library and returns its name.")
                        .runsWithServer(this::load),
                change("function|delete library-name")
                        .arity(3)
                        .neverGrows()
                        .summary("Removes a library.")
                        .runsWithServer(this::delete),
                change("function|flush [ASYNC | SYNC]")
                        .minArity(2)
                        .neverGrows()
                        .summary("Removes every library.")
                        .runsWithServer(this::flush),
                change("function|restore serialized-value [FLUSH | APPEND | REPLACE]")
                        .minArity(3)
                        .grows()
                        .summary("Adds the libraries that FUNCTION DUMP returned.")
                        .runsWithServer(this::restore));
    }

    private static CommandBuilder change(String usage) {
        return write(usage)
                .locks(EVERY_SHARD)
                .flags(NOSCRIPT)
                .in(SCRIPTING)
                .tips(TO_ALL_SHARDS, ALL_SUCCEED);
    }

    private void load(ServerCall call) {
        boolean replace = false;
        while (call.remaining() > 1) {
            if (!call.accept("REPLACE")) {
                throw CommandException.error("Unknown option given: " + call.nextText());
            }
            replace = true;
        }
        Bytes source = call.nextBytes();
        if (libraries != null) {
            ScriptInterpreter.checkSize(source);
        }
        String name = Shebang.libraryName(source);
        Map<String, Bytes> next = stored();
        if (next.remove(name) != null && !replace) {
            throw CommandException.error("Library '" + name + "' already exists");
        }
        next.put(name, Bytes.of(source.toArray()));
        store(call, next, true);
        call.reply().bulk(name);
    }

    private void delete(ServerCall call) {
        Map<String, Bytes> next = stored();
        if (next.remove(call.nextText()) == null) {
            throw CommandException.error("Library not found");
        }
        store(call, next, false);
        call.reply().ok();
    }

    private void flush(ServerCall call) {
        requireAtMost(call, 1);
        if (call.hasNext() && !call.accept("ASYNC") && !call.accept("SYNC")) {
            throw CommandException.error("FUNCTION FLUSH only supports SYNC|ASYNC option");
        }
        store(call, Map.of(), false);
        call.reply().ok();
    }

    private void restore(ServerCall call) {
        requireAtMost(call, 2);
        Bytes payload = call.nextBytes();
        Bytes policy = call.hasNext() ? call.nextBytes() : Bytes.of("APPEND");
        call.seek(3);
        boolean flush = call.accept("FLUSH");
        boolean replace = call.accept("REPLACE");
        if (call.hasNext() && !call.accept("APPEND")) {
            throw CommandException.error(
                    "Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.");
        }
        List<Bytes> sources = read(call, payload);
        Map<String, Bytes> next = flush ? new LinkedHashMap<>() : stored();
        for (Bytes source : sources) {
            String name = Shebang.libraryName(source);
            if (next.remove(name) != null && !replace) {
                throw CommandException.error("Library " + name + " already exists");
            }
            next.put(name, source);
        }
        // Neither Redis nor Valkey reads the other's payloads, and both must read the log.
        Bytes portable = DumpPayload.ofLibraries(sources, call.memory()::require);
        store(call, next, true);
        call.effects().logAs(Bytes.of("FUNCTION"), Bytes.of("RESTORE"), portable, policy);
        call.reply().ok();
    }

    private static List<Bytes> read(ServerCall call, Bytes bytes) {
        DumpPayload payload = DumpPayload.open(bytes);
        if (payload == null) {
            throw CommandException.error("DUMP payload version or checksum are wrong");
        }
        try {
            return payload.readLibraries(call.memory()::require);
        } catch (UnreadableException e) {
            throw CommandException.error(e.reason());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void requireAtMost(ServerCall call, int arguments) {
        if (call.remaining() > arguments) {
            throw CommandException.error(
                    "unknown subcommand or wrong number of arguments for '%s'. Try FUNCTION HELP."
                            .formatted(call.request().text(1, Integer.MAX_VALUE)));
        }
    }

    private Map<String, Bytes> stored() {
        Map<String, Bytes> byName = new LinkedHashMap<>();
        keyspace.libraries().forEach(source -> byName.put(Shebang.libraryName(source), source));
        return byName;
    }

    private void store(ServerCall call, Map<String, Bytes> next, boolean addsAny) {
        List<Bytes> sources = List.copyOf(next.values());
        if (libraries != null) {
            libraries.accept(sources, addsAny);
        }
        call.keyspace().whole().setLibraries(sources);
    }
}
