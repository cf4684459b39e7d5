package dev.olivine.search.match;

import dev.olivine.search.index.IndexView;

import org.roaringbitmap.RoaringBitmap;

/** The matchers that have at most one child. */
final class UnaryMatchers {
    private UnaryMatchers() {}

    /** Matches every document. */
    static class AllMatcher extends DocumentMatcher {
        private final int idLimit;

        AllMatcher(IndexView view) {
            idLimit = view.idLimit();
        }

        @Override
        final long cost(long limit) {
            return idLimit;
        }

        @Override
        final void collect(RoaringBitmap candidates) {
            candidates.add(0L, idLimit);
        }

        @Override
        boolean matches(int id) {
            return true;
        }

        @Override
        double score(Scoring scoring) {
            return scoring.ofTerm(1, 1);
        }
    }

    static final class NotMatcher extends AllMatcher {
        private final DocumentMatcher child;

        NotMatcher(DocumentMatcher child, IndexView view) {
            super(view);
            this.child = child;
        }

        @Override
        boolean matches(int id) {
            return !child.matches(id);
        }

        @Override
        double score(Scoring scoring) {
            return 0;
        }
    }

    static final class OptionalMatcher extends AllMatcher {
        private final DocumentMatcher child;
        private boolean childMatches;

        OptionalMatcher(DocumentMatcher child, IndexView view) {
            super(view);
            this.child = child;
        }

        @Override
        boolean matches(int id) {
            childMatches = child.matches(id);
            return true;
        }

        @Override
        double score(Scoring scoring) {
            return childMatches ? child.score(scoring) : 0;
        }
    }

    static final class WeightMatcher extends DocumentMatcher {
        private final DocumentMatcher child;
        private final double weight;

        WeightMatcher(DocumentMatcher child, double weight) {
            this.child = child;
            this.weight = weight;
        }

        @Override
        long cost(long limit) {
            return child.cost(limit);
        }

        @Override
        void collect(RoaringBitmap candidates) {
            child.collect(candidates);
        }

        @Override
        boolean matches(int id) {
            return child.matches(id);
        }

        @Override
        double score(Scoring scoring) {
            return weight * child.score(scoring);
        }

        @Override
        int[] positions() {
            return child.positions();
        }
    }

    /** Matches a set of documents that is known beforehand. */
    static final class SetMatcher extends DocumentMatcher {
        private final RoaringBitmap ids;

        SetMatcher(RoaringBitmap ids) {
            this.ids = ids;
        }

        @Override
        long cost(long limit) {
            return ids.getCardinality();
        }

        @Override
        void collect(RoaringBitmap candidates) {
            candidates.or(ids);
        }

        @Override
        boolean matches(int id) {
            return ids.contains(id);
        }
    }
}
