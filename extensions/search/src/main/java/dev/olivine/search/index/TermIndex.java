package dev.olivine.search.index;

import org.jspecify.annotations.Nullable;

import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** The terms of one TEXT or TAG field. One writer adds to it while queries read it with no lock. */
public final class TermIndex {
    /** A string and its nodes in both maps. */
    private static final int TERM_BYTES = 128;

    private final Map<String, Postings> byTerm = new ConcurrentHashMap<>();

    /** The same in order, for prefixes. Looking every word up here would slow indexing down. */
    private final NavigableMap<String, Postings> ordered = new ConcurrentSkipListMap<>();

    // Other threads read these only as statistics.
    private long heapBytes;
    private long records;
    private long positions;

    public @Nullable Postings postings(String term) {
        return byTerm.get(term);
    }

    /** Returns the terms from one on, in order. Some may be left only in removed documents. */
    public Set<Map.Entry<String, Postings>> from(String first) {
        return ordered.tailMap(first, true).entrySet();
    }

    public int size() {
        return byTerm.size();
    }

    /** Returns the sum of its postings' sizes. */
    public long records() {
        return records;
    }

    /** Returns how many places of words it holds. */
    public long positions() {
        return positions;
    }

    public long heapBytes() {
        return heapBytes;
    }

    void addTag(String tag, int document) {
        Postings postings = postingsToWrite(tag);
        count(postings, -1);
        postings.add(document);
        count(postings, 1);
    }

    void addWord(String word, int document, int position) {
        Postings postings = postingsToWrite(word);
        count(postings, -1);
        postings.add(document, position);
        count(postings, 1);
    }

    /** See {@link Postings#renumbered}. */
    TermIndex renumbered(int[] newIds) {
        TermIndex copy = new TermIndex();
        ordered.forEach(
                (term, postings) -> {
                    Postings kept = postings.renumbered(newIds);
                    if (kept.size() > 0) {
                        copy.put(term, kept);
                    }
                });
        return copy;
    }

    private Postings postingsToWrite(String term) {
        Postings postings = byTerm.get(term);
        if (postings == null) {
            postings = new Postings();
            put(term, postings);
        }
        return postings;
    }

    private void put(String term, Postings postings) {
        byTerm.put(term, postings);
        ordered.put(term, postings);
        heapBytes += TERM_BYTES + term.length();
        count(postings, 1);
    }

    private void count(Postings postings, long sign) {
        heapBytes += sign * postings.heapBytes();
        records += sign * postings.size();
        positions += sign * postings.positionCount();
    }
}
