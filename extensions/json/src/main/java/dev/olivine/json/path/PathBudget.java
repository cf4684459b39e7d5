package dev.olivine.json.path;

import dev.olivine.json.value.JsonException;
import dev.olivine.json.value.JsonValue;

import java.util.function.LongConsumer;

/**
 * Bounds the work of one evaluation, which holds a shard's lock. A path such as {@code
 * $..*..*..*..*} would otherwise take time that is exponential in its length. Both bounds grow with
 * the document, so that a path may always visit and select all of it.
 */
final class PathBudget {
    private static final long FREE_STEPS = 10_000_000;
    private static final long STEPS_PER_BYTE = 8;
    private static final long FREE_MATCHES = 1_000_000;

    /** A match, its value, its name, and its places in two lists. */
    private static final int MATCH_BYTES = 96;

    private final long maxSteps;
    private final long maxMatches;
    private final LongConsumer memory;
    private long steps;
    private int mostMatches;

    PathBudget(JsonValue root, boolean isLimited, LongConsumer memory) {
        long bytes = root.heapBytes();
        this.maxSteps = isLimited ? FREE_STEPS + STEPS_PER_BYTE * bytes : Long.MAX_VALUE;
        this.maxMatches = isLimited ? FREE_MATCHES + bytes : Long.MAX_VALUE;
        this.memory = memory;
    }

    void spend(long moreSteps) {
        steps += moreSteps;
        if (steps > maxSteps) {
            throw new JsonException(
                    "ERR the path takes more than " + maxSteps + " steps in this document");
        }
    }

    /** Notes one more match in a list of so many. A filter's lists are dropped as it goes. */
    void noteMatch(int matchesSoFar) {
        if (matchesSoFar >= maxMatches) {
            throw new JsonException(
                    "ERR the path selects more than " + maxMatches + " values in this document");
        } else if (matchesSoFar >= mostMatches) {
            mostMatches++;
            memory.accept(MATCH_BYTES);
        }
    }
}
