package dev.olivine.search.query;

import dev.olivine.search.schema.Coordinates;
import dev.olivine.search.schema.FieldDefinition;

import java.util.List;

/** A part of a parsed query. */
public sealed interface QueryNode {
    /** {@code *}. */
    record AllNode() implements QueryNode {}

    /** A stop word. It is left out of what holds it, and matches nothing by itself. */
    record IgnoredNode() implements QueryNode {}

    /**
     * A word in any of some TEXT fields.
     *
     * @param expands whether its stem and its synonyms match too
     */
    record WordNode(List<FieldDefinition> fields, String word, boolean expands)
            implements QueryNode {}

    record TagNode(FieldDefinition field, String tag) implements QueryNode {}

    /** The words of some TEXT fields, or the tags of a TAG field, that fit a pattern. */
    record PatternNode(List<FieldDefinition> fields, TermPattern pattern) implements QueryNode {}

    /** A range of numbers, with both ends included. */
    record RangeNode(FieldDefinition field, double min, double max) implements QueryNode {}

    record CircleNode(FieldDefinition field, Coordinates center, double meters)
            implements QueryNode {}

    record MissingNode(FieldDefinition field) implements QueryNode {}

    /** VECTOR_RANGE. */
    record RadiusNode(VectorClause clause, double radius) implements QueryNode {}

    /**
     * An intersection, which is a phrase if it is in order with a slop of 0.
     *
     * @param slop how many other words may lie among its words
     */
    record AndNode(List<QueryNode> children, int slop, boolean inOrder) implements QueryNode {
        public static final int ANY_SLOP = -1;

        public AndNode(List<QueryNode> children) {
            this(children, ANY_SLOP, false);
        }
    }

    /** A union. With no children it matches nothing. */
    record OrNode(List<QueryNode> children) implements QueryNode {}

    record NotNode(QueryNode child) implements QueryNode {}

    /** Matches every document, and adds to the scores of those that its child matches. */
    record OptionalNode(QueryNode child) implements QueryNode {}

    record WeightNode(QueryNode child, double weight) implements QueryNode {}
}
