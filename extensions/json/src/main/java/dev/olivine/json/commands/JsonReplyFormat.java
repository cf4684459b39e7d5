package dev.olivine.json.commands;

import dev.olivine.json.text.JsonLayout;
import dev.olivine.json.text.JsonWriter;
import dev.olivine.json.value.JsonCursor;
import dev.olivine.json.value.JsonKind;
import dev.olivine.json.value.JsonValue;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.session.Reply;

import java.util.function.Consumer;

/** How a reply shows a value, as the option FORMAT names it. */
enum JsonReplyFormat {
    /** As text. JSON.GET calls this STRING, and JSON.ARRPOP calls it STRINGS. */
    TEXT,
    /** Null, booleans and numbers in RESP3's own types, and all else as text. */
    EXPAND1,
    /** Wholly in RESP3's own types. */
    EXPAND;

    /** Reads the option's value, given the command's word for {@link #TEXT}. */
    static JsonReplyFormat next(Call call, String wordForText) {
        if (call.reply().version() < 3 && !call.isReplaying()) {
            throw CommandException.error("FORMAT argument is not supported on RESP2");
        }
        String word = JsonCommands.nextValue(call).toString();
        return switch (word) {
            case "EXPAND1" -> EXPAND1;
            case "EXPAND" -> EXPAND;
            default -> {
                if (!word.equals(wordForText)) {
                    throw CommandException.error("wrong reply format");
                }
                yield TEXT;
            }
        };
    }

    static JsonWriter writer(Call call, JsonLayout layout) {
        return new JsonWriter(layout, call.memory()::spend);
    }

    /**
     * Writes a value as JSON.RESP does, in which a container is an array that begins with a
     * bracket.
     */
    static void writeAsResp(Reply reply, JsonValue value) {
        boolean isObject = value.kind() == JsonKind.OBJECT;
        if (value.kind() == JsonKind.BOOLEAN) {
            reply.status(Boolean.toString(value.asBoolean()));
        } else if (value.kind().isContainer()) {
            reply.array(1 + (isObject ? 2 : 1) * value.size());
            reply.status(isObject ? "{" : "[");
            writeChildren(reply, value, child -> writeAsResp(reply, child));
        } else {
            writeScalar(reply, value);
        }
    }

    static void writeScalar(Reply reply, JsonValue value) {
        if (value.isLong()) {
            reply.integer(value.asLong());
            return;
        }
        switch (value.kind()) {
            case BOOLEAN -> reply.bool(value.asBoolean());
            case INTEGER, NUMBER -> reply.score(value.asDouble());
            case STRING -> reply.bulk(value.asBytes());
            default -> reply.nil();
        }
    }

    void write(Call call, JsonValue value, JsonLayout layout) {
        Reply reply = call.reply();
        JsonKind kind = value.kind();
        if (this == TEXT || (this == EXPAND1 && (kind.isContainer() || kind == JsonKind.STRING))) {
            reply.bulk(writer(call, layout).value(value).text());
        } else if (!kind.isContainer()) {
            writeScalar(reply, value);
        } else {
            if (kind == JsonKind.OBJECT) {
                reply.map(value.size());
            } else {
                reply.array(value.size());
            }
            writeChildren(reply, value, child -> write(call, child, layout));
        }
    }

    private static void writeChildren(
            Reply reply, JsonValue container, Consumer<JsonValue> writer) {
        for (JsonCursor child = container.cursor(); child.next() && !reply.overflowed(); ) {
            if (container.kind() == JsonKind.OBJECT) {
                reply.bulk(child.name());
            }
            writer.accept(child.value());
        }
    }
}
