package dev.olivine.search.match;

import dev.olivine.search.index.IndexView;
import dev.olivine.search.index.Postings;
import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.FieldType;

import org.roaringbitmap.RoaringBitmap;

import java.util.Arrays;
import java.util.List;

/** Matches one term in some fields. */
final class TermMatcher extends DocumentMatcher {
    /** Up to so many entries, the documents that have the term are counted and not estimated. */
    private static final int MAX_COUNTED = 1024;

    /** A place in the postings of one field. */
    static final class PostingsCursor {
        private final Postings postings;
        private final int size;
        private final int[] documents;
        private final FieldDefinition field;
        private int index;
        private boolean isOnDocument;

        PostingsCursor(Postings postings, FieldDefinition field) {
            this.postings = postings;
            this.size = postings.size();
            this.documents = postings.documents();
            this.field = field;
        }

        /** Gallops, since the next id is mostly near. */
        private boolean advanceTo(int id) {
            if (index < size && documents[index] < id) {
                int step = 1;
                while (step < size - index && documents[index + step] < id) {
                    index += step;
                    step *= 2;
                }
                int found = Arrays.binarySearch(documents, index, Math.min(index + step, size), id);
                index = found < 0 ? -found - 1 : found;
            }
            isOnDocument = index < size && documents[index] == id;
            return isOnDocument;
        }

        private double frequency() {
            return field.type() == FieldType.TAG
                    ? 1
                    : field.weight()
                            * (postings.positionsStart(index + 1) - postings.positionsStart(index));
        }
    }

    private final PostingsCursor[] cursors;
    private final IndexView view;
    private final QueryBudget budget;
    private double rarity = Double.NaN;

    TermMatcher(List<PostingsCursor> cursors, IndexView view, QueryBudget budget) {
        this.cursors = cursors.toArray(PostingsCursor[]::new);
        this.view = view;
        this.budget = budget;
    }

    @Override
    long cost(long limit) {
        long entries = 0;
        for (PostingsCursor cursor : cursors) {
            entries += cursor.size;
        }
        return entries;
    }

    @Override
    void collect(RoaringBitmap candidates) {
        for (PostingsCursor cursor : cursors) {
            candidates.addN(cursor.documents, 0, cursor.size);
        }
    }

    @Override
    boolean matches(int id) {
        boolean isFound = false;
        for (PostingsCursor cursor : cursors) {
            isFound |= cursor.advanceTo(id);
        }
        return isFound;
    }

    @Override
    double score(Scoring scoring) {
        if (Double.isNaN(rarity)) {
            rarity = scoring.inverseFrequency(documentCount());
        }
        double frequency = 0;
        for (PostingsCursor cursor : cursors) {
            frequency += cursor.isOnDocument ? cursor.frequency() : 0;
        }
        return scoring.ofTerm(frequency, rarity);
    }

    @Override
    int[] positions() {
        int[] all = WordPositions.NONE;
        for (PostingsCursor cursor : cursors) {
            if (cursor.isOnDocument && cursor.field.type() == FieldType.TEXT) {
                Postings postings = cursor.postings;
                int from = postings.positionsStart(cursor.index);
                int to = postings.positionsStart(cursor.index + 1);
                budget.spendOnPositions(to - from);
                all =
                        WordPositions.merge(
                                all, Arrays.copyOfRange(postings.positions(), from, to), budget);
            }
        }
        return all;
    }

    private double documentCount() {
        long entries = cost(Long.MAX_VALUE);
        if (entries > MAX_COUNTED || (cursors.length == 1 && view.size() == view.idLimit())) {
            return Math.min((double) entries * view.size() / view.idLimit(), view.size());
        }
        RoaringBitmap ids = new RoaringBitmap();
        collect(ids);
        return ids.stream().filter(view::has).count();
    }
}
