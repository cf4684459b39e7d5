package dev.olivine.search.source;

import dev.olivine.json.path.JsonPath;
import dev.olivine.json.value.JsonException;
import dev.olivine.json.value.JsonValue;
import dev.olivine.search.schema.SearchArguments;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.CommandException;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Keeps the compiled form of the paths that one reader uses. */
final class JsonPaths {
    private final Map<String, Optional<JsonPath>> compiled = new HashMap<>();

    static void check(String path) {
        if (compile(path).isEmpty()) {
            throw SearchArguments.refusal("Invalid JSONPath '%s'", path);
        }
    }

    /** Returns what a path selects, which is nothing if it is not valid. */
    List<JsonValue> select(String path, JsonValue root) {
        Optional<JsonPath> found = compiled.computeIfAbsent(path, JsonPaths::compile);
        try {
            return found.isEmpty() ? List.of() : found.get().select(root);
        } catch (JsonException e) {
            throw new CommandException(e.reply());
        }
    }

    private static Optional<JsonPath> compile(String path) {
        try {
            return Optional.of(JsonPath.compile(Utf8.bytes(path)));
        } catch (JsonException e) {
            return Optional.empty();
        }
    }
}
