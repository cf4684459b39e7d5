package dev.olivine.search.suggest;

import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;

/**
 * The dictionaries of FT.DICTADD. It is immutable.
 *
 * @param terms by a dictionary's name, its terms, of which it has at least one
 */
public record WordLists(SortedMap<String, SortedSet<String>> terms) {
    static final WordLists EMPTY = new WordLists(Collections.emptySortedMap());

    /** Returns what a name or a term takes. */
    static long heapBytes(String word) {
        return 96 + 2L * word.length();
    }

    SortedSet<String> get(String name) {
        return terms.getOrDefault(name, Collections.emptySortedSet());
    }

    WordLists with(String name, SortedSet<String> next) {
        SortedMap<String, SortedSet<String>> all = new TreeMap<>(terms);
        all.compute(name, (same, old) -> next.isEmpty() ? null : next);
        return new WordLists(all);
    }

    long heapBytes() {
        long bytes = 0;
        for (Map.Entry<String, SortedSet<String>> each : terms.entrySet()) {
            bytes +=
                    heapBytes(each.getKey())
                            + each.getValue().stream().mapToLong(term -> heapBytes(term)).sum();
        }
        return bytes;
    }
}
