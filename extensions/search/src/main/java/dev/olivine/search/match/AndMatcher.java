package dev.olivine.search.match;

import dev.olivine.search.query.QueryNode.AndNode;

import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Matches what all of its children do, if their words are near enough to each other. */
final class AndMatcher extends DocumentMatcher {
    /** Estimating a wide range takes time, so children are first asked only up to this cost. */
    private static final long LOW_COST = 4096;

    private final DocumentMatcher[] children;
    private final int slop;
    private final boolean inOrder;
    private final QueryBudget budget;
    private @Nullable DocumentMatcher cheapest;

    AndMatcher(List<DocumentMatcher> children, int slop, boolean inOrder, QueryBudget budget) {
        this.children = children.toArray(DocumentMatcher[]::new);
        this.slop = slop;
        this.inOrder = inOrder;
        this.budget = budget;
    }

    @Override
    long cost(long limit) {
        long least = Long.MAX_VALUE;
        for (DocumentMatcher child : children) {
            long cost = child.cost(Math.min(limit, least));
            if (cost < least) {
                least = cost;
                cheapest = child;
            }
        }
        return least;
    }

    @Override
    void collect(RoaringBitmap candidates) {
        if (cost(LOW_COST) > LOW_COST) {
            cost(Long.MAX_VALUE);
        }
        Objects.requireNonNull(cheapest).collect(candidates);
    }

    @Override
    boolean matches(int id) {
        for (DocumentMatcher child : children) {
            if (!child.matches(id)) {
                return false;
            }
        }
        boolean hasAnySlop = slop == AndNode.ANY_SLOP;
        return (hasAnySlop && !inOrder)
                || WordPositions.areWithin(
                        positionsOfChildren(),
                        hasAnySlop ? Integer.MAX_VALUE : slop,
                        inOrder,
                        budget);
    }

    @Override
    double score(Scoring scoring) {
        double sum = 0;
        for (DocumentMatcher child : children) {
            sum += child.score(scoring);
        }
        return sum;
    }

    @Override
    int[] positions() {
        return positionsOfChildren().stream()
                .reduce(WordPositions.NONE, (all, more) -> WordPositions.merge(all, more, budget));
    }

    /** Leaves out the children that have no words. */
    List<int[]> positionsOfChildren() {
        List<int[]> all = new ArrayList<>(children.length);
        for (DocumentMatcher child : children) {
            int[] positions = child.positions();
            if (positions.length > 0) {
                all.add(positions);
            }
        }
        return all;
    }
}
