package dev.olivine.json.commands;

import static dev.olivine.json.commands.JsonCommands.body;
import static dev.olivine.json.commands.JsonCommands.nextPath;
import static dev.olivine.json.commands.JsonCommands.nextValue;
import static dev.olivine.json.commands.JsonCommands.writing;

import dev.olivine.json.path.JsonMatch;
import dev.olivine.json.path.JsonPath;
import dev.olivine.json.text.FloatPrecision;
import dev.olivine.json.text.JsonParser;
import dev.olivine.json.value.JsonDocument;
import dev.olivine.json.value.JsonValue;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ModuleType;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The commands that set, merge, clear and delete values of any kind. */
final class JsonSetCommands {
    private static final int PATH_WORD = 2;
    private static final String DELETION_EVENT = "json.del";

    private enum JsonSetCondition {
        ALWAYS,
        IF_ABSENT,
        IF_PRESENT
    }

    /** Where a value goes: in place of some that exist, or else as new members. */
    private record SetTargets(JsonValue value, List<JsonMatch> existing, List<JsonMatch> added) {}

    private final ModuleType<JsonDocument> type;

    JsonSetCommands(ModuleType<JsonDocument> type) {
        this.type = type;
    }

    List<Command> commands() {
        return List.of(
                writing("json.set key path value [NX | XX] [FPHA <BF16 | FP16 | FP32 | FP64>]")
                        .minArity(4)
                        .key(KeyUse.UPDATE)
                        .grows()
                        .summary("Sets the values at a path, or adds a member.")
                        .runs(body(this::set)),
                writing("json.mset <key path value>...")
                        .minArity(4)
                        .keys(new KeySpec.Range(KeyUse.UPDATE, 1, KeySpec.ALL, 3))
                        .grows()
                        .summary("Sets values in several documents at once.")
                        .runs(body(this::setMany)),
                writing("json.merge key path value")
                        .minArity(4)
                        .key(KeyUse.UPDATE)
                        .grows()
                        .summary("Applies a merge patch to the values at a path.")
                        .runs(body(this::merge)),
                deletion("json.del"),
                deletion("json.forget"),
                writing("json.clear key [path]")
                        .minArity(2)
                        .key(KeyUse.UPDATE)
                        .neverGrows()
                        .summary("Empties the containers at a path, and sets the numbers to 0.")
                        .runs(body(this::clear)));
    }

    private Command deletion(String name) {
        return writing(name + " key [path]")
                .minArity(2)
                .key(KeyUse.REMOVE)
                .neverGrows()
                .notifies(DELETION_EVENT)
                .summary("Deletes the values at a path, and the key if nothing is left.")
                .runs(body(this::delete));
    }

    private void set(Call call) {
        Key key = call.nextKey();
        JsonPath path = nextPath(call);
        Bytes text = call.nextBytes();
        JsonSetCondition condition = JsonSetCondition.ALWAYS;
        FloatPrecision precision = null;
        while (call.hasNext()) {
            if (condition == JsonSetCondition.ALWAYS && call.accept("NX")) {
                condition = JsonSetCondition.IF_ABSENT;
            } else if (condition == JsonSetCondition.ALWAYS && call.accept("XX")) {
                condition = JsonSetCondition.IF_PRESENT;
            } else if (call.accept("FPHA")) {
                precision = nextPrecision(call);
            } else {
                skipFormat(call);
            }
        }
        DocumentEdit edit = new DocumentEdit(call, key, type);
        JsonValue value = JsonParser.parse(text, precision, edit);
        if (edit.keyExists() || condition != JsonSetCondition.IF_PRESENT) {
            apply(edit, find(edit, path, value, condition));
        }
        commit(call, edit, edit.isChanged());
    }

    /** As in Redis, every path is evaluated before any value is set. */
    private void setMany(Call call) {
        if (call.remaining() % 3 != 0) {
            throw CommandException.wrongArity("json.mset");
        }
        Map<Bytes, DocumentEdit> edits = new LinkedHashMap<>();
        List<SetTargets> targets = new ArrayList<>();
        while (call.hasNext()) {
            Key key = call.nextKey();
            DocumentEdit edit =
                    edits.computeIfAbsent(
                            Arguments.word(call.request(), call.position() - 1),
                            name -> new DocumentEdit(call, key, type));
            JsonPath path = nextPath(call);
            targets.add(find(edit, path, edit.parse(call.nextBytes()), JsonSetCondition.ALWAYS));
        }
        boolean isPortable = edits.values().stream().allMatch(DocumentEdit::isPortable);
        for (int i = 0; i < targets.size(); i++) {
            Bytes key = Arguments.word(call.request(), 3 * i + 1);
            DocumentEdit edit = Objects.requireNonNull(edits.get(key));
            apply(edit, targets.get(i));
            if (!isPortable) {
                Bytes value = Arguments.word(call.request(), 3 * i + 3);
                edit.logEachPlace(
                        new Bytes[] {Arguments.word(call.request(), 0), key, Bytes.EMPTY, value},
                        PATH_WORD);
            }
        }
        edits.values().forEach(DocumentEdit::requireRoom);
        edits.values().forEach(DocumentEdit::store);
        call.reply().ok();
    }

    private void merge(Call call) {
        Key key = call.nextKey();
        JsonPath path = nextPath(call);
        Bytes text = call.nextBytes();
        while (call.hasNext()) {
            skipFormat(call);
        }
        DocumentEdit edit = new DocumentEdit(call, key, type);
        JsonValue patch = edit.parse(text);
        List<JsonMatch> matches = edit.keyExists() ? edit.locate(path) : List.of();
        if (matches.isEmpty()) {
            apply(edit, find(edit, path, patch, JsonSetCondition.ALWAYS));
        }
        for (JsonMatch match : matches) {
            edit.change(match, old -> edit.editor.merge(old, edit.admit(patch, match.depth())));
        }
        // A patch that leaves all as it was has been applied nonetheless.
        commit(call, edit, edit.isChanged() || !matches.isEmpty());
    }

    private void delete(Call call) {
        DocumentEdit edit = new DocumentEdit(call, call.nextKey(), type);
        JsonPath path = nextPath(call);
        int deleted = 0;
        if (edit.keyExists() && path.isRoot()) {
            deleted = 1;
        } else if (edit.keyExists()) {
            for (JsonMatch match : edit.outermost(edit.locate(path))) {
                deleted += edit.remove(match) ? 1 : 0;
            }
        }
        if (deleted > 0 && (path.isRoot() || edit.root().size() == 0)) {
            edit.deleteKey(DELETION_EVENT, PATH_WORD);
        } else {
            edit.commit(PATH_WORD);
        }
        call.reply().integer(deleted);
    }

    private void clear(Call call) {
        if (call.remaining() > 2) {
            throw CommandException.wrongArity("json.clear");
        }
        DocumentEdit edit = new DocumentEdit(call, call.nextKey(), type);
        int cleared = 0;
        for (JsonMatch match : edit.outermost(edit.locate(nextPath(call)))) {
            cleared += edit.change(match, JsonSetCommands::cleared) ? 1 : 0;
        }
        edit.commit(PATH_WORD);
        call.reply().integer(cleared);
    }

    private static JsonValue cleared(JsonValue value) {
        if (value.kind().isContainer() && value.size() > 0) {
            return JsonValue.empty(value.kind());
        }
        return value.kind().isNumeric() && value.asDouble() != 0 ? JsonValue.of(0) : value;
    }

    private static SetTargets find(
            DocumentEdit edit, JsonPath path, JsonValue value, JsonSetCondition condition) {
        if (path.isRoot()) {
            boolean isKept = edit.keyExists() && condition == JsonSetCondition.IF_ABSENT;
            return new SetTargets(
                    value, isKept ? List.of() : List.of(JsonMatch.root(value)), List.of());
        } else if (!edit.keyExists()) {
            throw CommandException.error("new objects must be created at the root");
        }
        List<JsonMatch> existing = edit.locate(path);
        if (condition == JsonSetCondition.IF_PRESENT
                || (condition == JsonSetCondition.ALWAYS && !existing.isEmpty())) {
            return new SetTargets(value, edit.outermost(existing), List.of());
        } else if (!path.isDefinite()) {
            throw new CommandException("Err wrong static path");
        }
        Bytes name = path.lastName();
        if (name == null && existing.isEmpty()) {
            throw CommandException.error("array index out of range");
        }
        List<JsonMatch> parents = edit.locate(path.parent());
        return new SetTargets(
                value,
                List.of(),
                name == null || parents.isEmpty()
                        ? List.of()
                        : List.of(parents.getFirst().member(name, value)));
    }

    private static void apply(DocumentEdit edit, SetTargets targets) {
        for (JsonMatch match : targets.existing()) {
            if (match.depth() == 0) {
                edit.setRoot(targets.value());
            } else {
                edit.change(match, old -> edit.admit(targets.value(), match.depth()));
            }
        }
        for (JsonMatch member : targets.added()) {
            edit.add(member);
        }
    }

    private static void commit(Call call, DocumentEdit edit, boolean isApplied) {
        edit.commit(PATH_WORD);
        if (isApplied) {
            call.reply().ok();
        } else {
            call.reply().nil();
        }
    }

    private static FloatPrecision nextPrecision(Call call) {
        for (FloatPrecision precision : FloatPrecision.values()) {
            if (call.accept(precision.name())) {
                return precision;
            }
        }
        nextValue(call);
        throw CommandException.error("invalid FPHA type");
    }

    /** Passes over the option FORMAT, which Redis has but does not document. */
    private static void skipFormat(Call call) {
        if (!call.accept("FORMAT")) {
            throw CommandException.syntax();
        }
        switch (nextValue(call).toString()) {
            case "JSON", "STRING" -> {}
            case "BSON" ->
                    throw CommandException.error(
                            "Olivine does not read FORMAT BSON; send JSON text");
            default -> throw CommandException.error("wrong format");
        }
    }
}
