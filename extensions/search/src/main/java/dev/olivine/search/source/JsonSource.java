package dev.olivine.search.source;

import dev.olivine.json.text.JsonLayout;
import dev.olivine.json.text.JsonWriter;
import dev.olivine.json.value.JsonCursor;
import dev.olivine.json.value.JsonException;
import dev.olivine.json.value.JsonValue;
import dev.olivine.protocol.Doubles;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;

/** A JSON document. */
record JsonSource(JsonValue root, long deadline, JsonPaths paths, LongConsumer spend)
        implements SourceDocument {
    /** From this dialect on, a reply has all that a path selects, as a JSON array. */
    private static final int MULTI_VALUE_DIALECT = 3;

    private static final String ROOT = "$";

    /** A boxed number, or a string's objects, and its place in a list. */
    private static final int VALUE_BYTES = 48;

    @Override
    public List<Object> values(String path) {
        List<Object> values = new ArrayList<>();
        paths.select(path, root).forEach(value -> addCopy(value, values));
        return values;
    }

    @Override
    public @Nullable Bytes display(String path, int dialect) {
        List<JsonValue> selected = paths.select(path, root);
        if (selected.isEmpty()) {
            return null;
        }
        JsonValue first = selected.getFirst();
        try {
            JsonWriter writer = new JsonWriter(JsonLayout.COMPACT, spend);
            if (dialect >= MULTI_VALUE_DIALECT) {
                return writer.array(selected).text();
            }
            return switch (first.kind()) {
                case NULL -> null;
                case BOOLEAN -> Bytes.of(first.asBoolean() ? "1" : "0");
                case STRING -> copy(first.asBytes());
                case NUMBER -> Bytes.of(Doubles.toShortestBytes(first.asDouble()));
                case INTEGER, ARRAY, OBJECT -> writer.value(first).text();
            };
        } catch (JsonException e) {
            throw new CommandException(e.reply());
        }
    }

    @Override
    public Map<Bytes, Bytes> displayAll(int dialect) {
        Bytes text = display(ROOT, dialect);
        return text == null ? Map.of() : Map.of(Bytes.of(ROOT), text);
    }

    private void addCopy(JsonValue value, List<Object> values) {
        spend.accept(VALUE_BYTES);
        switch (value.kind()) {
            case NULL -> {}
            case BOOLEAN -> values.add(value.asBoolean());
            case STRING -> values.add(copy(value.asBytes()));
            case INTEGER, NUMBER ->
                    values.add(
                            value.isLong() ? (Object) value.asLong() : (Object) value.asDouble());
            case OBJECT -> values.add(JSON_OBJECT);
            case ARRAY -> {
                List<Object> elements = new ArrayList<>();
                for (JsonCursor element = value.cursor(); element.next(); ) {
                    addCopy(element.value(), elements);
                }
                values.add(elements);
            }
        }
    }

    private Bytes copy(Bytes view) {
        spend.accept(view.length());
        return Bytes.of(view.toArray());
    }
}
