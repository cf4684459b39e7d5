package dev.olivine.search.aggregate;

import dev.olivine.search.match.QueryBudget;

import java.util.function.Consumer;

/**
 * One step of an aggregation, which is used for one command.
 *
 * <p>It is made from the arguments, then bound to the properties that earlier steps give, and then
 * given rows one by one. Only a step that sorts or groups holds on to anything.
 */
interface AggregateStep {
    /** Finds the properties that it uses, and returns the layout of the rows that it gives. */
    RowLayout bind(RowLayout input, QueryBudget budget);

    void accept(AggregateRow row, Consumer<AggregateRow> next);

    /** Gives the rows that it has held back. */
    default void finish(Consumer<AggregateRow> next) {}
}
