package dev.olivine.json.commands;

import static dev.olivine.json.commands.JsonCommands.body;
import static dev.olivine.json.commands.JsonCommands.nextValue;
import static dev.olivine.json.commands.JsonCommands.reading;
import static dev.olivine.json.commands.JsonCommands.select;

import dev.olivine.json.path.JsonPath;
import dev.olivine.json.text.JsonLayout;
import dev.olivine.json.text.JsonWriter;
import dev.olivine.json.value.JsonDocument;
import dev.olivine.json.value.JsonValue;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ModuleType;
import dev.olivine.storage.WrongTypeException;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;

/** JSON.GET and JSON.MGET. */
final class JsonGetCommands {
    private final ModuleType<JsonDocument> type;

    JsonGetCommands(ModuleType<JsonDocument> type) {
        this.type = type;
    }

    List<Command> commands() {
        return List.of(
                reading(
                                "json.get key [INDENT indent] [NEWLINE newline] [SPACE space]"
                                        + " [FORMAT <STRING | EXPAND1 | EXPAND>] [path...]")
                        .minArity(2)
                        .key(KeyUse.READ)
                        .summary("Returns the values at some paths, as JSON text.")
                        .runs(body(this::get)),
                reading("json.mget key... path")
                        .minArity(3)
                        .allKeysButLast(KeyUse.READ)
                        .summary("Returns the values at one path in several documents.")
                        .runs(body(this::getFromEach)));
    }

    private void get(Call call) {
        Key key = call.nextKey();
        JsonLayout layout = JsonLayout.COMPACT;
        JsonReplyFormat format = JsonReplyFormat.TEXT;
        List<Bytes> paths = new ArrayList<>(1);
        while (call.hasNext()) {
            if (call.accept("INDENT")) {
                layout = new JsonLayout(nextValue(call), layout.newline(), layout.space());
            } else if (call.accept("NEWLINE")) {
                layout = new JsonLayout(layout.indent(), nextValue(call), layout.space());
            } else if (call.accept("SPACE")) {
                layout = new JsonLayout(layout.indent(), layout.newline(), nextValue(call));
            } else if (call.accept("FORMAT")) {
                format = JsonReplyFormat.next(call, "STRING");
            } else if (!call.accept("NOESCAPE")) {
                paths.add(call.nextBytes());
            }
        }
        if (paths.isEmpty()) {
            paths.add(Bytes.of("."));
        }
        JsonValue root = JsonCommands.read(call, key, type);
        if (root == null) {
            call.reply().nil();
        } else if (format != JsonReplyFormat.TEXT) {
            replyExpanded(call, root, paths, format, layout);
        } else if (paths.size() > 1) {
            replyByPath(call, root, paths, layout);
        } else {
            JsonPath path = JsonPath.compile(paths.getFirst());
            JsonWriter writer = JsonReplyFormat.writer(call, layout);
            call.reply().bulk(write(writer, select(call, path, root), path.isLegacy()).text());
        }
    }

    private static void replyExpanded(
            Call call,
            JsonValue root,
            List<Bytes> paths,
            JsonReplyFormat format,
            JsonLayout layout) {
        call.reply().array(paths.size());
        for (Bytes path : paths) {
            List<JsonValue> values = select(call, JsonPath.compile(path), root);
            call.reply().array(values.size());
            for (JsonValue value : values) {
                format.write(call, value, layout);
                call.memory().requireReplyFits();
            }
        }
    }

    /** Replies with an object that has a member for each path. */
    private static void replyByPath(
            Call call, JsonValue root, List<Bytes> paths, JsonLayout layout) {
        boolean isLegacy = paths.stream().allMatch(JsonPath::isLegacy);
        JsonWriter writer = JsonReplyFormat.writer(call, layout).begin('{');
        for (Bytes path : new LinkedHashSet<>(paths)) {
            write(writer.member(path), select(call, JsonPath.compile(path), root), isLegacy);
        }
        call.reply().bulk(writer.end('}').text());
    }

    private void getFromEach(Call call) {
        int keys = call.remaining() - 1;
        JsonPath path = JsonPath.compile(Arguments.word(call.request(), keys + 1));
        call.reply().array(keys);
        for (int i = 0; i < keys; i++) {
            call.reply().bulkOrNil(textOf(call, call.nextKey(), path));
        }
    }

    private @Nullable Bytes textOf(Call call, Key key, JsonPath path) {
        JsonValue root;
        try {
            root = JsonCommands.read(call, key, type);
        } catch (WrongTypeException e) {
            return null;
        }
        List<JsonValue> values = root == null ? List.of() : select(call, path, root);
        return root == null || (path.isLegacy() && values.isEmpty())
                ? null
                : write(JsonReplyFormat.writer(call, JsonLayout.COMPACT), values, path.isLegacy())
                        .text();
    }

    private static JsonWriter write(JsonWriter writer, List<JsonValue> values, boolean isLegacy) {
        if (isLegacy && values.isEmpty()) {
            throw JsonCommands.noSuchPath();
        }
        return isLegacy ? writer.value(values.getFirst()) : writer.array(values);
    }
}
