package dev.olivine.search.query;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/**
 * A whole query.
 *
 * @param nearest null unless only the {@code k} nearest of the root's matches are wanted
 * @param distanceNames the fields that its vector clauses add to results
 */
public record ParsedQuery(
        QueryNode root, @Nullable VectorClause nearest, int k, List<String> distanceNames) {
    /** Returns a query whose matches must pass some filters too. */
    public ParsedQuery and(List<QueryNode> filters) {
        if (filters.isEmpty()) {
            return this;
        }
        List<QueryNode> all = new ArrayList<>(List.of(root));
        all.addAll(filters);
        return new ParsedQuery(new QueryNode.AndNode(all), nearest, k, distanceNames);
    }
}
