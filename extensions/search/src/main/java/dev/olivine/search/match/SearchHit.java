package dev.olivine.search.match;

import dev.olivine.search.index.IndexedDocument;

import java.util.Map;

/**
 * A document that a query has matched.
 *
 * @param id its place in the order in which documents were indexed, for breaking ties
 * @param distances by name, those that the query's vector clauses yield for it
 */
public record SearchHit(
        int id, IndexedDocument document, double score, Map<String, Double> distances) {}
