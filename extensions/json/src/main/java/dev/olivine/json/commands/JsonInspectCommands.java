package dev.olivine.json.commands;

import static dev.olivine.json.commands.JsonCommands.body;
import static dev.olivine.json.commands.JsonCommands.nextIndex;
import static dev.olivine.json.commands.JsonCommands.nextPath;
import static dev.olivine.json.commands.JsonCommands.noSuchPath;
import static dev.olivine.json.commands.JsonCommands.noSuchPathOr;
import static dev.olivine.json.commands.JsonCommands.reading;
import static dev.olivine.json.commands.JsonCommands.wrongKind;

import dev.olivine.json.path.JsonPath;
import dev.olivine.json.text.JsonParser;
import dev.olivine.json.value.JsonCursor;
import dev.olivine.json.value.JsonDocument;
import dev.olivine.json.value.JsonKind;
import dev.olivine.json.value.JsonValue;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.storage.ModuleType;

import org.jspecify.annotations.Nullable;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The commands that describe values. With JSONPath they reply with an item for each match, and with
 * a legacy path with that of the first. Redis's commands differ in whether a missing key, a missing
 * value or one of another kind is nil or an error, and so do these.
 */
final class JsonInspectCommands {
    private static final String NO_OBJECT = "not an object";
    private static final int SMALL_ARRAY_BYTES = 1024;

    /** What a request has selected. The values are null if the key does not exist. */
    private record JsonSelection(Call call, boolean isLegacy, @Nullable List<JsonValue> values) {
        JsonSelection ifKeyIsMissing(Supplier<CommandException> error) {
            if (values == null) {
                throw error.get();
            }
            return this;
        }

        JsonSelection ifKeyIsMissingForJsonPath(Supplier<CommandException> error) {
            return isLegacy ? this : ifKeyIsMissing(error);
        }

        JsonSelection requireLegacyMatch() {
            if (isLegacy && values != null && values.isEmpty()) {
                throw noSuchPath();
            }
            return this;
        }

        /**
         * Replies for the values of one kind. Another kind is nil, or for a legacy path an error.
         */
        void reply(
                JsonKind kind, Supplier<CommandException> ifOtherKind, Consumer<JsonValue> item) {
            reply(
                    value -> {
                        if (value.kind() == kind) {
                            item.accept(value);
                        } else if (isLegacy) {
                            throw ifOtherKind.get();
                        } else {
                            call.reply().nil();
                        }
                    });
        }

        void reply(Consumer<JsonValue> item) {
            if (values == null || (isLegacy && values.isEmpty())) {
                call.reply().nil();
            } else if (isLegacy) {
                item.accept(values.getFirst());
            } else {
                call.reply().array(values.size());
                for (int i = 0; i < values.size() && !call.reply().overflowed(); i++) {
                    item.accept(values.get(i));
                }
            }
        }
    }

    private final ModuleType<JsonDocument> type;

    JsonInspectCommands(ModuleType<JsonDocument> type) {
        this.type = type;
    }

    List<Command> commands() {
        return List.of(
                atPath("json.type", "Returns the kinds of the values at a path.", this::kinds),
                atPath(
                        "json.strlen",
                        "Returns the lengths in bytes of the strings at a path.",
                        this::stringLengths),
                atPath(
                        "json.arrlen",
                        "Returns the lengths of the arrays at a path.",
                        this::arrayLengths),
                atPath(
                        "json.objlen",
                        "Counts the members of the objects at a path.",
                        this::objectLengths),
                atPath(
                        "json.objkeys",
                        "Returns the members' names of the objects at a path.",
                        this::names),
                atPath("json.resp", "Returns the values at a path as nested arrays.", this::asResp),
                reading("json.arrindex key path value [start [stop]]")
                        .minArity(4)
                        .key(KeyUse.READ)
                        .summary("Finds a value in the arrays at a path.")
                        .runs(body(this::indexes)),
                reading("json.debug").summary("Tells how documents are stored.").container(),
                reading("json.debug|memory key [path]")
                        .minArity(3)
                        .keys(new KeySpec.Range(KeyUse.READ, 2, 1, 1))
                        .summary("Returns the bytes that the values at a path take.")
                        .runs(body(this::sizes)),
                reading("json.debug|help")
                        .arity(2)
                        .summary("Lists the subcommands.")
                        .runs(JsonInspectCommands::help));
    }

    private static Command atPath(String name, String summary, Consumer<Call> describe) {
        return reading(name + " key [path]")
                .minArity(2)
                .key(KeyUse.READ)
                .summary(summary)
                .runs(body(describe));
    }

    private void kinds(Call call) {
        JsonSelection selection = select(call);
        if (call.reply().version() == 3) {
            call.reply().array(1);
        }
        selection.reply(value -> call.reply().bulk(value.kind().label()));
    }

    private void stringLengths(Call call) {
        select(call)
                .ifKeyIsMissingForJsonPath(JsonCommands::noSuchKey)
                .requireLegacyMatch()
                .reply(
                        JsonKind.STRING,
                        () -> wrongKind(JsonKind.STRING),
                        string -> call.reply().integer(string.asBytes().length()));
    }

    private void arrayLengths(Call call) {
        select(call)
                .ifKeyIsMissingForJsonPath(JsonCommands::noSuchKey)
                .requireLegacyMatch()
                .reply(
                        JsonKind.ARRAY,
                        () -> noSuchPathOr("not an array"),
                        array -> call.reply().integer(array.size()));
    }

    private void objectLengths(Call call) {
        select(call)
                .ifKeyIsMissingForJsonPath(() -> noSuchPathOr(NO_OBJECT))
                .reply(
                        JsonKind.OBJECT,
                        () -> wrongKind(JsonKind.OBJECT),
                        object -> call.reply().integer(object.size()));
    }

    private void names(Call call) {
        select(call)
                .ifKeyIsMissingForJsonPath(JsonCommands::noSuchKey)
                .reply(
                        JsonKind.OBJECT,
                        () -> noSuchPathOr(NO_OBJECT),
                        object -> {
                            call.reply().array(object.size());
                            for (JsonCursor member = object.cursor(); member.next(); ) {
                                call.reply().bulk(member.name());
                            }
                        });
    }

    private void asResp(Call call) {
        select(call)
                .requireLegacyMatch()
                .reply(value -> JsonReplyFormat.writeAsResp(call.reply(), value));
    }

    private void indexes(Call call) {
        if (call.request().count() > 6) {
            throw CommandException.wrongArity("json.arrindex");
        }
        JsonSelection selection = select(call);
        JsonValue wanted = JsonParser.parse(call.nextBytes(), null, call.memory()::spend);
        long start = call.hasNext() ? nextIndex(call) : 0;
        long stop = call.hasNext() ? nextIndex(call) : 0;
        // A path may select one large array a million times, so each is searched only once.
        IdentityHashMap<JsonValue, Integer> found = new IdentityHashMap<>();
        Function<JsonValue, Integer> search = array -> indexOf(array, wanted, start, stop);
        selection
                .ifKeyIsMissing(JsonCommands::noSuchPath)
                .requireLegacyMatch()
                .reply(
                        JsonKind.ARRAY,
                        () -> wrongKind(JsonKind.ARRAY),
                        array -> {
                            int index =
                                    array.heapBytes() > SMALL_ARRAY_BYTES
                                            ? found.computeIfAbsent(array, search)
                                            : search.apply(array);
                            call.reply().integer(index);
                        });
    }

    private void sizes(Call call) {
        JsonSelection selection = select(call).requireLegacyMatch();
        if (selection.values() != null) {
            selection.reply(value -> call.reply().integer(value.heapBytes()));
        } else if (selection.isLegacy()) {
            call.reply().integer(0);
        } else {
            call.reply().array(0);
        }
    }

    private static void help(Call call) {
        call.reply().array(2);
        call.reply().bulk("MEMORY <key> [path] - returns the bytes that values take");
        call.reply().bulk("HELP - lists the subcommands");
    }

    /** The stop is not included, and 0 stands for the end. */
    private static int indexOf(JsonValue array, JsonValue wanted, long start, long stop) {
        int first = JsonArrayCommands.nearest(start, array);
        long end = stop > 0 ? stop : stop + array.size();
        for (JsonCursor element = array.cursor(); element.next() && element.position() < end; ) {
            if (element.position() >= first && element.value().isEqualTo(wanted, false)) {
                return element.position();
            }
        }
        return -1;
    }

    private JsonSelection select(Call call) {
        JsonValue root = JsonCommands.read(call, call.nextKey(), type);
        JsonPath path = nextPath(call);
        return new JsonSelection(
                call, path.isLegacy(), root == null ? null : JsonCommands.select(call, path, root));
    }
}
