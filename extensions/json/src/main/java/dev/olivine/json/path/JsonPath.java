package dev.olivine.json.path;

import dev.olivine.json.text.JsonStringRules;
import dev.olivine.json.value.JsonBuilder;
import dev.olivine.json.value.JsonException;
import dev.olivine.json.value.JsonValue;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * A compiled path, which is immutable.
 *
 * <p>The syntax is the union of RedisJSON's and RFC 9535's. Where the two give one text different
 * meanings, Redis's holds. A legacy path is one that does not begin with {@code $}: it selects in
 * the same way, and commands reply with one of its values instead of all.
 */
public final class JsonPath {
    public static final int MAX_BYTES = 64 * 1024;

    /** What a command uses when it is given no path. */
    public static final JsonPath LEGACY_ROOT = new JsonPath(List.of(), true, true);

    private final List<PathSegment> segments;
    private final boolean isLegacy;
    private final boolean isPortable;

    private JsonPath(List<PathSegment> segments, boolean isLegacy, boolean isPortable) {
        this.segments = segments;
        this.isLegacy = isLegacy;
        this.isPortable = isPortable;
    }

    /** Compiles a copy of a path's UTF-8, or throws a {@link JsonException}. */
    public static JsonPath compile(Bytes text) {
        if (text.length() > MAX_BYTES) {
            throw new JsonException("ERR a path may be at most " + MAX_BYTES + " bytes long");
        }
        return compileOfAnyLength(text);
    }

    /** Compiles a path that was logged, which may spell out names that no client's path could. */
    public static JsonPath compileOfAnyLength(Bytes text) {
        boolean isLegacy = isLegacy(text);
        if (text.length() == 1 && text.at(0) == '.') {
            return LEGACY_ROOT;
        }
        PathScanner scanner = new PathScanner(isLegacy ? withRoot(text) : text.toArray());
        List<PathSegment> segments = new PathParser(scanner).wholePath();
        return new JsonPath(segments, isLegacy, scanner.isPortable());
    }

    /** Returns whether a text would be a legacy path. */
    public static boolean isLegacy(Bytes text) {
        return text.length() == 0
                || text.at(0) != '$'
                || (text.length() > 1
                        && text.at(1) != '.'
                        && text.at(1) != '['
                        && !JsonStringRules.isBlank(text.at(1)));
    }

    public boolean isLegacy() {
        return isLegacy;
    }

    public boolean isRoot() {
        return segments.isEmpty();
    }

    /** Returns whether it has only single names and indexes, and so selects at most one value. */
    public boolean isDefinite() {
        for (int i = 0; i < segments.size(); i++) {
            if (!segments.get(i).isDefinite()) {
                return false;
            }
        }
        return true;
    }

    /** Returns whether Redis 8.8 would select the same values with the same text. */
    public boolean isPortable() {
        return isPortable;
    }

    /** For a definite path other than the root, returns its last name, or null for an index. */
    public @Nullable Bytes lastName() {
        return segments.getLast().selectors().getFirst() instanceof PathSelector.NameSelector last
                ? last.name()
                : null;
    }

    /** Returns this path without its last step. */
    public JsonPath parent() {
        return new JsonPath(segments.subList(0, segments.size() - 1), isLegacy, isPortable);
    }

    /**
     * Returns the values that it selects, or throws a {@link JsonException} if that takes too long.
     */
    public List<JsonValue> select(JsonValue root) {
        return JsonMatch.values(locate(root, true, JsonBuilder.UNMETERED));
    }

    /**
     * Returns the values that it selects, with their places.
     *
     * @param isLimited whether to throw a {@link JsonException} if that takes too long
     * @param memory is told of each allocation that is kept, and may throw
     */
    public List<JsonMatch> locate(JsonValue root, boolean isLimited, LongConsumer memory) {
        try {
            return new PathWalk(segments, root, new PathBudget(root, isLimited, memory))
                    .matches(root);
        } catch (StackOverflowError e) {
            // RE2/J recurses for each instruction, on top of the filters. Nothing has been changed.
            throw new JsonException("ERR the path recurses too deeply in this document");
        }
    }

    private static byte[] withRoot(Bytes legacy) {
        Bytes prefix = Bytes.of(legacy.length() > 0 && legacy.at(0) == '.' ? "$" : "$.");
        byte[] whole = Arrays.copyOf(prefix.array(), prefix.length() + legacy.length());
        legacy.copyTo(whole, prefix.length());
        return whole;
    }
}
