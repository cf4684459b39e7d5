package dev.olivine.search.match;

import org.roaringbitmap.RoaringBitmap;

/**
 * One node of a running query. A query takes the {@linkplain #collect candidates} of its root, and
 * asks which of them {@linkplain #matches match}. An intersection's candidates are those of its
 * cheapest child, so a query costs about as much as its most selective part.
 */
abstract class DocumentMatcher {
    /** Returns about how many candidates it has, or any number above a limit if it has more. */
    abstract long cost(long limit);

    /** Adds the ids of all the documents that it may match. The view may lack some of them. */
    abstract void collect(RoaringBitmap candidates);

    /** Takes a document of the view, with a higher id on each call. */
    abstract boolean matches(int id);

    /** Returns its share of the score of the document that has just matched. */
    double score(Scoring scoring) {
        return scoring.ofFilter();
    }

    /** Returns where its words are in the document that has just matched, in ascending order. */
    int[] positions() {
        return WordPositions.NONE;
    }
}
