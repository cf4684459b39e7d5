package dev.olivine.json.commands;

import dev.olivine.json.path.JsonMatch;
import dev.olivine.json.path.JsonPath;
import dev.olivine.json.text.JsonParser;
import dev.olivine.json.text.JsonWriter;
import dev.olivine.json.value.JsonDocument;
import dev.olivine.json.value.JsonEditor;
import dev.olivine.json.value.JsonKind;
import dev.olivine.json.value.JsonValue;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ModuleType;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.ModuleValue;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;

/**
 * One command's changes to one key. They make a new version of the document, and the key is not
 * touched until {@link #commit}. So a command may fail at any of its matches, and change nothing.
 *
 * <p>A request is logged as it came, if Redis would do the same with it. Otherwise it is logged
 * once for each place that it changed, with that place's plain path.
 */
final class DocumentEdit implements LongConsumer {
    /** The arrays and framing of one logged word. */
    private static final int WORD_BYTES = 48;

    final JsonEditor editor = new JsonEditor(this);

    private final Call call;
    private final Key key;
    private final ModuleValue<JsonDocument> stored;
    private final @Nullable JsonValue original;
    private final List<JsonMatch> changedPlaces = new ArrayList<>(1);
    private final List<Bytes[]> effects = new ArrayList<>();
    private @Nullable JsonValue root;
    private boolean isChanged;
    private boolean isPortable = true;
    private long allocatedBytes;

    DocumentEdit(Call call, Key key, ModuleType<JsonDocument> type) {
        this.call = call;
        this.key = key;
        this.stored = call.db().changing().module(key, type);
        JsonDocument document = stored.get();
        this.original = document == null ? null : document.root();
        this.root = original;
    }

    /** Counts memory that the edit allocates, and throws if there is not that much. */
    @Override
    public void accept(long bytes) {
        allocatedBytes += bytes;
        call.memory().spend(bytes);
    }

    boolean keyExists() {
        return original != null;
    }

    boolean isChanged() {
        return isChanged;
    }

    /** Returns the document with the changes so far. */
    JsonValue root() {
        if (root == null) {
            throw JsonCommands.noSuchKey();
        }
        return root;
    }

    JsonValue parse(Bytes text) {
        return JsonParser.parse(text, null, this);
    }

    List<JsonMatch> locate(JsonPath path) {
        isPortable &= path.isPortable();
        return path.locate(root(), !call.isReplaying(), this);
    }

    /**
     * Returns the places that lie within no other, each once, in an order that is safe to edit in.
     */
    List<JsonMatch> outermost(List<JsonMatch> matches) {
        if (matches.size() < 2) {
            return matches;
        }
        matches.sort(JsonMatch::compareForEditing);
        List<JsonMatch> kept = new ArrayList<>();
        for (JsonMatch match : matches.reversed()) {
            // Redis edits a place as often as it is selected, and its stream must do the same here.
            if (kept.isEmpty()
                    || !match.isWithin(kept.getLast())
                    || (call.isReplaying() && match.depth() == kept.getLast().depth())) {
                kept.add(match);
            }
        }
        isPortable &= kept.size() == matches.size();
        return kept.reversed();
    }

    /** Throws unless there is room for a value within so many containers. */
    JsonValue admit(JsonValue value, int depth) {
        accept(value.heapBytes());
        if (depth > 0 && depth + value.depth() > JsonValue.MAX_DEPTH) {
            throw CommandException.error("recursion limit exceeded");
        }
        return value;
    }

    /** Replaces the document, or makes it. */
    void setRoot(JsonValue value) {
        root = admit(value, 0);
        noteChange(JsonMatch.root(value));
    }

    /**
     * Changes the value that is now at a place, if there is one. The change may return it as it is.
     */
    boolean change(JsonMatch place, UnaryOperator<JsonValue> change) {
        return rewrite(place, change) && noteChange(place);
    }

    /** Adds a member, unless its container is no object or has one of that name. */
    boolean add(JsonMatch member) {
        Bytes name = Objects.requireNonNull(member.name());
        return rewrite(
                        member.parent(),
                        object ->
                                object.kind() != JsonKind.OBJECT || object.member(name) != null
                                        ? object
                                        : editor.put(
                                                object,
                                                name,
                                                admit(member.value(), member.depth())))
                && noteChange(member);
    }

    boolean remove(JsonMatch place) {
        return rewrite(
                        place.parent(),
                        container ->
                                childAt(container, place) == null
                                        ? container
                                        : withChild(container, place, null))
                && noteChange(place);
    }

    /** Stores the changes, if there are any, of a command whose path is the word at an index. */
    void commit(int pathWord) {
        logIfNotPortable(pathWord);
        requireRoom();
        store();
    }

    /**
     * As {@link #commit}, for a request with options for its reply that a log's reader would
     * refuse.
     */
    void commitWithoutOptions(int firstOption, int pathWord) {
        List<Bytes> words = new ArrayList<>(List.of(requestWords()));
        words.subList(firstOption, pathWord).clear();
        if (words.size() == firstOption) {
            words.add(Bytes.EMPTY);
        }
        logEachPlace(words.toArray(new Bytes[0]), firstOption);
        requireRoom();
        store();
    }

    /** As {@link #commit}, but logs the new values in place of the request. None may have moved. */
    void commitAsSets() {
        for (JsonMatch place : changedPlaces) {
            JsonValue value = root();
            for (int depth = 1; depth <= place.depth(); depth++) {
                value = Objects.requireNonNull(childAt(value, place.ancestorAt(depth)));
            }
            addEffect(Bytes.of("JSON.SET"), key, place.toPath(), JsonWriter.compact(value));
        }
        requireRoom();
        store();
    }

    /** Deletes the key, in place of storing the changes. */
    void deleteKey(String event, int pathWord) {
        logIfNotPortable(pathWord);
        effects.forEach(call.effects()::logAs);
        // Redis gives no "del" for this.
        call.events().name(null);
        call.db().delete(key);
        call.events().announce(ValueType.MODULE, event, key);
    }

    boolean isPortable() {
        return isPortable;
    }

    /**
     * Has a command logged for each change since the last call, with its place as one of the words.
     */
    void logEachPlace(Bytes[] words, int pathWord) {
        for (JsonMatch place : changedPlaces) {
            Bytes[] effect = words.clone();
            effect[pathWord] = place.toPath();
            addEffect(effect);
        }
        changedPlaces.clear();
    }

    /** Throws unless the changes can be stored, and the reply so far can be sent. */
    void requireRoom() {
        if (isChanged) {
            if (root().heapBytes() > Math.max(JsonDocument.MAX_BYTES, originalBytes())
                    && !call.isReplaying()) {
                throw JsonDocument.tooLarge();
            }
            JsonWriter.requireWritable(root());
            long keptBytes = original == null ? 0 : JsonDocument.transferBytes(original);
            call.memory().spend(Math.max(JsonDocument.transferBytes(root()) - keptBytes, 0));
            call.memory().spend(stored.editCost());
            call.memory().requireReplyFits();
        }
    }

    /** Ends the edit. Every value that was read from the document is invalid from here on. */
    void store() {
        for (int i = 0; i < effects.size(); i++) {
            call.effects().logAs(effects.get(i));
        }
        if (isChanged && original == null) {
            stored.set(new JsonDocument(root()));
        } else if (isChanged) {
            // The new version is made of what it shares with the old, and of what was allocated.
            long unsharedBytes = Math.max(originalBytes() + allocatedBytes - root().heapBytes(), 0);
            stored.edit(
                    document -> {
                        document.replace(root(), unsharedBytes);
                        return document;
                    });
        }
    }

    private void addEffect(Bytes... words) {
        if (!call.isReplaying() && call.effects().areWanted()) {
            call.memory()
                    .requireForLog(
                            Arrays.stream(words)
                                    .mapToLong(word -> (long) WORD_BYTES + word.length())
                                    .sum());
            effects.add(words);
        }
    }

    private void logIfNotPortable(int pathWord) {
        if (!isPortable) {
            logEachPlace(requestWords(), pathWord);
        }
    }

    private Bytes[] requestWords() {
        Bytes[] words = new Bytes[call.request().count()];
        Arrays.setAll(words, index -> Arguments.word(call.request(), index));
        return words;
    }

    private long originalBytes() {
        return original == null ? 0 : original.heapBytes();
    }

    private boolean noteChange(JsonMatch place) {
        isChanged = true;
        return changedPlaces.add(place);
    }

    private boolean rewrite(JsonMatch place, UnaryOperator<JsonValue> change) {
        JsonValue before = root();
        root = rewritten(before, place, 0, change);
        return root != before;
    }

    /** Takes the value at some depth on the way to a place, and returns what it becomes. */
    private JsonValue rewritten(
            JsonValue value, JsonMatch place, int depth, UnaryOperator<JsonValue> change) {
        if (depth == place.depth()) {
            return change.apply(value);
        }
        JsonMatch step = place.ancestorAt(depth + 1);
        JsonValue child = childAt(value, step);
        JsonValue changed = child == null ? null : rewritten(child, place, depth + 1, change);
        return changed == child ? value : withChild(value, step, changed);
    }

    /** A container that no earlier change has replaced need not be searched again. */
    private static @Nullable JsonValue childAt(JsonValue container, JsonMatch place) {
        Bytes name = place.name();
        if (container == place.parent().value()) {
            return place.value();
        } else if (name != null) {
            return container.member(name);
        }
        return container.kind() == JsonKind.ARRAY && place.index() < container.size()
                ? container.element(place.index())
                : null;
    }

    /** Replaces a child that exists, or with null removes it. */
    private JsonValue withChild(JsonValue container, JsonMatch place, @Nullable JsonValue child) {
        Bytes name = place.name();
        if (name != null) {
            return child == null
                    ? editor.remove(container, name)
                    : editor.put(container, name, child);
        }
        return editor.splice(
                container,
                place.index(),
                place.index() + 1,
                child == null ? List.of() : List.of(child));
    }
}
