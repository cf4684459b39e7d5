package dev.olivine.json;

import dev.olivine.json.commands.JsonCommands;
import dev.olivine.json.text.CborParser;
import dev.olivine.json.text.JsonParser;
import dev.olivine.json.text.JsonWriter;
import dev.olivine.json.value.JsonDocument;
import dev.olivine.json.value.JsonException;
import dev.olivine.json.value.JsonValue;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.TypeExtension;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ModuleInput;
import dev.olivine.storage.ModuleOutput;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.ModuleBody;

import org.jspecify.annotations.Nullable;

/**
 * JSON documents and the JSON commands. The daemon has them. A program that embeds Olivine adds
 * them with {@code Olivine.builder().extension(new JsonExtension())}.
 */
public final class JsonExtension implements TypeExtension<JsonDocument> {
    /** Redis's stored forms: text with an index's name, plain text, and from Redis 8.8 on, CBOR. */
    private static final int INDEXED_TEXT_VERSION = 2;

    private static final int TEXT_VERSION = 3;
    private static final int CBOR_VERSION = 4;

    /**
     * Returns the document that an entry holds, or null if it is of another type. The entry's shard
     * must be locked for as long as it is read, but a {@link JsonDocument#copy} is cheap and needs
     * no lock.
     */
    public static @Nullable JsonDocument documentOf(@Nullable Entry entry) {
        return entry != null
                        && entry.body instanceof ModuleBody<?> body
                        && body.value() instanceof JsonDocument document
                ? document
                : null;
    }

    @Override
    public String name() {
        return "ReJSON-RL";
    }

    /** Text is what every Redis with JSON reads. */
    @Override
    public int version() {
        return TEXT_VERSION;
    }

    @Override
    public int latestReadableVersion() {
        return CBOR_VERSION;
    }

    /** Like a very long string, a very large document also counts for the room to load it again. */
    @Override
    public long heapBytes(JsonDocument document) {
        return document.heapBytes() + document.transferBytes();
    }

    @Override
    public JsonDocument copy(JsonDocument document) {
        return document.copy();
    }

    @Override
    public long copyBytes(JsonDocument document) {
        return document.copyBytes();
    }

    @Override
    public long discardedBytes(JsonDocument document) {
        return document.discardedBytes();
    }

    @Override
    public byte @Nullable [] guessArray(JsonDocument document) {
        return document.guessArray();
    }

    @Override
    public void write(JsonDocument document, ModuleOutput out) {
        out.writeBytes(JsonWriter.compact(document.root()));
    }

    @Override
    public JsonDocument read(ModuleInput in, int version) {
        if (version < INDEXED_TEXT_VERSION) {
            throw new IllegalArgumentException(
                    "it is in the form of RedisJSON 1; save it again with a later Redis");
        }
        Bytes stored = in.readBytes();
        if (version == INDEXED_TEXT_VERSION && in.readLong() > 0) {
            in.readBytes();
            in.readBytes();
        }
        try {
            JsonValue root =
                    version == CBOR_VERSION
                            ? CborParser.parse(stored, in::reserve)
                            : JsonParser.parse(stored, null, in::reserve);
            JsonWriter.requireWritable(root);
            return new JsonDocument(root);
        } catch (JsonException e) {
            throw new IllegalArgumentException(e.reply(), e);
        }
    }

    @Override
    public CommandFamily commands() {
        return JsonCommands.family(this);
    }
}
