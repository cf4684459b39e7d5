package dev.olivine.search.match;

import org.roaringbitmap.RoaringBitmap;

import java.util.ArrayList;
import java.util.List;

/** Matches what any of its children does. */
final class OrMatcher extends DocumentMatcher {
    private final List<DocumentMatcher> children;
    private final List<DocumentMatcher> matching = new ArrayList<>();
    private final QueryBudget budget;

    OrMatcher(List<DocumentMatcher> children, QueryBudget budget) {
        this.children = children;
        this.budget = budget;
    }

    @Override
    long cost(long limit) {
        long sum = 0;
        for (int i = 0; i < children.size() && sum <= limit; i++) {
            budget.check();
            sum += children.get(i).cost(limit - sum);
        }
        return sum;
    }

    @Override
    void collect(RoaringBitmap candidates) {
        for (DocumentMatcher child : children) {
            budget.check();
            child.collect(candidates);
        }
    }

    @Override
    boolean matches(int id) {
        matching.clear();
        for (int i = 0; i < children.size(); i++) {
            if (children.get(i).matches(id)) {
                matching.add(children.get(i));
            }
        }
        return !matching.isEmpty();
    }

    @Override
    double score(Scoring scoring) {
        double score = 0;
        for (int i = 0; i < matching.size(); i++) {
            score = scoring.ofUnion(score, matching.get(i).score(scoring));
        }
        return score;
    }

    @Override
    int[] positions() {
        return matching.stream()
                .map(DocumentMatcher::positions)
                .reduce(WordPositions.NONE, (all, more) -> WordPositions.merge(all, more, budget));
    }
}
