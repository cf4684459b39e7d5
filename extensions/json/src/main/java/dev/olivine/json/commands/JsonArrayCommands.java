package dev.olivine.json.commands;

import static dev.olivine.json.commands.JsonCommands.body;
import static dev.olivine.json.commands.JsonCommands.nextIndex;
import static dev.olivine.json.commands.JsonCommands.nextPath;
import static dev.olivine.json.commands.JsonCommands.writing;

import dev.olivine.json.path.JsonPath;
import dev.olivine.json.text.JsonLayout;
import dev.olivine.json.value.JsonDocument;
import dev.olivine.json.value.JsonEditor;
import dev.olivine.json.value.JsonKind;
import dev.olivine.json.value.JsonValue;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.storage.ModuleType;

import java.util.ArrayList;
import java.util.List;

/** The commands that change arrays. */
final class JsonArrayCommands {
    private static final int PATH_WORD = 2;
    private static final String NO_ARRAY = "not an array";

    private final ModuleType<JsonDocument> type;

    JsonArrayCommands(ModuleType<JsonDocument> type) {
        this.type = type;
    }

    List<Command> commands() {
        return List.of(
                writing("json.arrappend key path value...")
                        .minArity(4)
                        .key(KeyUse.INSERT)
                        .grows()
                        .summary("Appends values to the arrays at a path.")
                        .runs(body(this::append)),
                writing("json.arrinsert key path index value...")
                        .minArity(5)
                        .key(KeyUse.INSERT)
                        .grows()
                        .summary("Inserts values into the arrays at a path.")
                        .runs(body(this::insert)),
                writing("json.arrpop key [FORMAT <STRINGS | EXPAND1 | EXPAND>] [path [index]]")
                        .minArity(2)
                        .key(KeyUse.READ_AND_DELETE)
                        .neverGrows()
                        .summary("Removes and returns an element of each array at a path.")
                        .runs(body(this::pop)),
                writing("json.arrtrim key path start stop")
                        .arity(5)
                        .key(KeyUse.REMOVE)
                        .neverGrows()
                        .summary("Keeps only a range of the arrays at a path.")
                        .runs(body(this::trim)));
    }

    private void append(Call call) {
        DocumentEdit edit = new DocumentEdit(call, call.nextKey(), type);
        JsonPath path = nextPath(call);
        List<JsonValue> values = nextValues(call, edit);
        commit(
                call,
                edit,
                new MatchUpdates(edit, path)
                        .apply(
                                JsonKind.ARRAY::equals,
                                (array, place) ->
                                        inserted(
                                                edit, array, place.depth(), array.size(), values)));
    }

    private void insert(Call call) {
        DocumentEdit edit = new DocumentEdit(call, call.nextKey(), type);
        JsonPath path = nextPath(call);
        long index = nextIndex(call);
        List<JsonValue> values = nextValues(call, edit);
        commit(
                call,
                edit,
                new MatchUpdates(edit, path)
                        .applyInnermostFirst(
                                (array, place) ->
                                        inserted(edit, array, place.depth(), index, values)));
    }

    private void trim(Call call) {
        DocumentEdit edit = new DocumentEdit(call, call.nextKey(), type);
        JsonPath path = nextPath(call);
        long start = nextIndex(call);
        long stop = nextIndex(call);
        commit(
                call,
                edit,
                new MatchUpdates(edit, path)
                        .applyInnermostFirst(
                                (array, place) -> trimmed(edit.editor, array, start, stop)));
    }

    private void pop(Call call) {
        DocumentEdit edit = new DocumentEdit(call, call.nextKey(), type);
        JsonReplyFormat format =
                call.remaining() > 1 && call.accept("FORMAT")
                        ? JsonReplyFormat.next(call, "STRINGS")
                        : JsonReplyFormat.TEXT;
        int pathWord = call.position();
        JsonPath path = nextPath(call);
        long index = nextIndexOrLast(call);
        if (path.isLegacy() && format != JsonReplyFormat.TEXT) {
            throw new CommandException("Legacy paths are supported only with FORMAT STRINGS");
        }
        new MatchUpdates(edit, path)
                .applyInnermostFirst(
                        (array, place) -> {
                            int at = nearest(index, array);
                            return array.size() == 0
                                    ? array
                                    : edit.editor.splice(array, at, at + 1, List.of());
                        })
                .reply(
                        call.reply(),
                        NO_ARRAY,
                        update -> {
                            JsonValue array = update.before();
                            if (array.size() == 0) {
                                call.reply().nil();
                            } else {
                                format.write(
                                        call,
                                        array.element(nearest(index, array)),
                                        JsonLayout.COMPACT);
                            }
                        });
        if (pathWord == PATH_WORD) {
            edit.commit(pathWord);
        } else {
            edit.commitWithoutOptions(PATH_WORD, pathWord);
        }
    }

    /** Returns the position in an array that is nearest to an index, or 0 if it is empty. */
    static int nearest(long index, JsonValue array) {
        return Math.clamp(
                index < 0 ? index + array.size() : index, 0, Math.max(array.size() - 1, 0));
    }

    /** Redis takes an index that is no integer for -1. */
    private static long nextIndexOrLast(Call call) {
        try {
            return call.hasNext() ? nextIndex(call) : -1;
        } catch (CommandException e) {
            return -1;
        }
    }

    private static List<JsonValue> nextValues(Call call, DocumentEdit edit) {
        List<JsonValue> values = new ArrayList<>(call.remaining());
        while (call.hasNext()) {
            values.add(edit.parse(call.nextBytes()));
        }
        return values;
    }

    private static JsonValue inserted(
            DocumentEdit edit, JsonValue array, int depth, long index, List<JsonValue> values) {
        long at = index < 0 ? index + array.size() : index;
        if (at < 0 || at > array.size()) {
            throw CommandException.error("index out of bounds");
        }
        for (JsonValue value : values) {
            edit.admit(value, depth + 1);
        }
        return edit.editor.splice(array, (int) at, (int) at, values);
    }

    private static JsonValue trimmed(JsonEditor editor, JsonValue array, long start, long stop) {
        int first = nearest(start, array);
        int last = nearest(stop, array);
        if (array.size() == 0 || start >= array.size() || first > last) {
            return JsonValue.empty(JsonKind.ARRAY);
        }
        JsonValue head = editor.splice(array, last + 1, array.size(), List.of());
        return editor.splice(head, 0, first, List.of());
    }

    private static void commit(Call call, DocumentEdit edit, MatchUpdates updates) {
        updates.reply(
                call.reply(), NO_ARRAY, update -> call.reply().integer(update.after().size()));
        edit.commit(PATH_WORD);
    }
}
