package dev.olivine.search.source;

import dev.olivine.json.path.JsonMatch;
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
    /** Paths are followed with every shard locked, so only one at a time takes this much. */
    private final long maxWalkBytes = Runtime.getRuntime().maxMemory() / 32;

    private long walkBytes;

    private final Map<String, Optional<JsonPath>> compiled = new HashMap<>();

    static void check(String path) {
        if (compile(path).isEmpty()) {
            throw SearchArguments.refusal("Invalid JSONPath '%s'", path);
        }
    }

    /** Returns what a path selects, which is nothing if it is not valid. */
    List<JsonValue> select(String path, JsonValue root) {
        Optional<JsonPath> found = compiled.computeIfAbsent(path, JsonPaths::compile);
        walkBytes = 0;
        try {
            return found.isEmpty()
                    ? List.of()
                    : JsonMatch.values(found.get().locate(root, true, this::countWalk));
        } catch (JsonException e) {
            throw new CommandException(e.reply());
        }
    }

    private void countWalk(long bytes) {
        walkBytes += bytes;
        if (walkBytes > maxWalkBytes) {
            throw CommandException.error("a JSONPath matches too much for this server's heap");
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
