package dev.olivine.json.commands;

import dev.olivine.json.path.JsonMatch;
import dev.olivine.json.path.JsonPath;
import dev.olivine.json.value.JsonDocument;
import dev.olivine.json.value.JsonException;
import dev.olivine.json.value.JsonKind;
import dev.olivine.json.value.JsonValue;
import dev.olivine.protocol.Integers;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ModuleType;
import dev.olivine.storage.WrongTypeException;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** Gathers the JSON commands, and holds what they all do alike. */
public final class JsonCommands {
    /** The module and version that clients look for, whose commands these are. */
    private static final String MODULE = "ReJSON";

    private static final int MODULE_VERSION = 80800;

    private JsonCommands() {}

    public static CommandFamily family(ModuleType<JsonDocument> type) {
        List<Command> commands = new ArrayList<>();
        commands.addAll(new JsonGetCommands(type).commands());
        commands.addAll(new JsonSetCommands(type).commands());
        commands.addAll(new JsonInspectCommands(type).commands());
        commands.addAll(new JsonScalarCommands(type).commands());
        commands.addAll(new JsonArrayCommands(type).commands());
        return new CommandFamily("json", commands).inModule(MODULE, MODULE_VERSION);
    }

    static CommandBuilder reading(String usage) {
        return Command.read(usage).in(AclCategory.JSON);
    }

    static CommandBuilder writing(String usage) {
        return Command.write(usage).in(AclCategory.JSON);
    }

    /** Gives a body's refusals the form of error replies. */
    static Consumer<Call> body(Consumer<Call> body) {
        return call -> {
            try {
                body.accept(call);
            } catch (JsonException e) {
                throw new CommandException(e.reply());
            } catch (WrongTypeException e) {
                throw new CommandException("Existing key has wrong Redis type");
            }
        };
    }

    /** Returns the root of a key's document, or null if there is no such key. */
    static @Nullable JsonValue read(Call call, Key key, ModuleType<JsonDocument> type) {
        JsonDocument document = call.db().reading().module(key, type).get();
        return document == null ? null : document.root();
    }

    /** Reads the next argument as a path, or returns the root if there is none. */
    static JsonPath nextPath(Call call) {
        if (!call.hasNext()) {
            return JsonPath.LEGACY_ROOT;
        }
        return call.isReplaying()
                ? JsonPath.compileOfAnyLength(call.nextBytes())
                : JsonPath.compile(call.nextBytes());
    }

    /** Reads the value of an option. */
    static Bytes nextValue(Call call) {
        if (!call.hasNext()) {
            throw CommandException.wrongArity(
                    call.request().text(0, Byte.MAX_VALUE).toLowerCase(Locale.ROOT));
        }
        return call.nextBytes();
    }

    static long nextIndex(Call call) {
        try {
            Bytes text = call.nextBytes();
            return Integers.parse(text.array(), text.offset(), text.length());
        } catch (NumberFormatException e) {
            throw new CommandException("Couldn't parse as integer");
        }
    }

    static List<JsonValue> select(Call call, JsonPath path, JsonValue root) {
        return JsonMatch.values(path.locate(root, true, call.memory()::spend));
    }

    static CommandException noSuchKey() {
        return CommandException.error(
                "could not perform this operation on a key that doesn't exist");
    }

    static CommandException noSuchPath() {
        return CommandException.error("Path does not exist");
    }

    static CommandException noSuchPathOr(String problem) {
        return CommandException.error("Path does not exist or " + problem);
    }

    static CommandException wrongKind(JsonKind expected) {
        return new CommandException(
                "WRONGTYPE wrong type of path value - expected " + expected.label());
    }
}
