package dev.olivine.search.suggest;

import dev.olivine.search.text.Utf8;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.TreeMap;

/**
 * The value of a key that holds suggestions.
 *
 * <p>They are sorted by their text in lower case, so those with one prefix are neighbours. A lookup
 * walks them as it would a trie: once a prefix rules a suggestion out, it jumps past all that share
 * it.
 */
public final class SuggestionSet {
    /** A map's node, a suggestion, two strings and a payload. */
    private static final int ENTRY_BYTES = 200;

    private static final Comparator<Suggestion> BEST_FIRST =
            Comparator.comparingDouble(Suggestion::score)
                    .reversed()
                    .thenComparing(Suggestion::text);

    /** The payload is empty if there is none. */
    record Suggestion(String text, float score, Bytes payload) {
        long heapBytes() {
            return ENTRY_BYTES + 6L * text.length() + payload.length();
        }
    }

    private final NavigableMap<String, Suggestion> sorted = new TreeMap<>();
    private long heapBytes;

    SuggestionSet() {}

    Collection<Suggestion> all() {
        return sorted.values();
    }

    long heapBytes() {
        return heapBytes;
    }

    SuggestionSet copy() {
        SuggestionSet copy = new SuggestionSet();
        copy.sorted.putAll(sorted);
        copy.heapBytes = heapBytes;
        return copy;
    }

    @Nullable Suggestion get(String text) {
        return sorted.get(keyOf(text));
    }

    /** Adds or replaces a suggestion, and returns how many there are. */
    int put(Suggestion suggestion) {
        Suggestion old = sorted.put(keyOf(suggestion.text()), suggestion);
        heapBytes += suggestion.heapBytes() - (old == null ? 0 : old.heapBytes());
        return sorted.size();
    }

    /** Removes a suggestion that is there, and returns how many are left. */
    int remove(String text) {
        heapBytes -= Objects.requireNonNull(sorted.remove(keyOf(text))).heapBytes();
        return sorted.size();
    }

    /**
     * Returns the best suggestions that start within so many edits of a prefix, each with the score
     * that it has for that prefix.
     */
    List<Suggestion> complete(String prefix, int edits, int most) {
        String sought = fold(prefix);
        int soughtBytes = Utf8.bytes(prefix).length();
        PriorityQueue<Suggestion> best = new PriorityQueue<>(BEST_FIRST.reversed());
        Map.Entry<String, Suggestion> entry = sorted.ceilingEntry(edits == 0 ? sought : "");
        while (entry != null && (edits > 0 || entry.getKey().startsWith(sought))) {
            String key = entry.getKey();
            Suggestion found = entry.getValue();
            int distance = distance(sought, key, found.text().length(), edits);
            if (distance >= 0 && distance <= edits) {
                double score = found.text().equals(sought) ? Integer.MAX_VALUE : found.score();
                float weighed = (float) (score * Math.exp(-2.0 * distance));
                best.add(
                        new Suggestion(
                                found.text(),
                                (float)
                                        (weighed
                                                / Math.sqrt(
                                                        1.0
                                                                + Math.abs(
                                                                        found.text().length()
                                                                                - soughtBytes))),
                                found.payload()));
                if (best.size() > most) {
                    best.remove();
                }
            }
            String past = distance < 0 ? key.substring(0, -distance) + Character.MAX_VALUE : key;
            entry = sorted.higherEntry(past.compareTo(key) > 0 ? past : key);
        }
        return best.stream().sorted(BEST_FIRST).toList();
    }

    /**
     * Returns the fewest edits that make {@code sought} a prefix of a key's first characters. If
     * some prefix of those already rules out every text that starts with it, returns minus its
     * length.
     */
    private static int distance(String sought, String key, int length, int edits) {
        if (length >= sought.length() && key.startsWith(sought)) {
            return 0;
        }
        int[] row = new int[sought.length() + 1];
        Arrays.setAll(row, i -> i);
        int fewest = sought.length();
        for (int at = 0; at < length; at++) {
            int diagonal = row[0]++;
            int least = row[0];
            for (int i = 1; i < row.length; i++) {
                int replaced = diagonal + (sought.charAt(i - 1) == key.charAt(at) ? 0 : 1);
                diagonal = row[i];
                row[i] = Math.min(replaced, 1 + Math.min(row[i], row[i - 1]));
                least = Math.min(least, row[i]);
            }
            fewest = Math.min(fewest, row[sought.length()]);
            if (least > edits) {
                return fewest <= edits ? fewest : -(at + 1);
            }
        }
        return fewest;
    }

    /** Texts that differ only in case are different suggestions. */
    private static String keyOf(String text) {
        return fold(text) + '\0' + text;
    }

    /** It keeps the length, unlike {@link String#toLowerCase}. */
    private static String fold(String text) {
        char[] folded = text.toCharArray();
        for (int i = 0; i < folded.length; i++) {
            folded[i] = Character.toLowerCase(folded[i]);
        }
        return new String(folded);
    }
}
