package dev.olivine.search.aggregate;

import dev.olivine.search.expression.RowExpression;
import dev.olivine.search.expression.RowExpressionParser;
import dev.olivine.search.expression.RowValues;
import dev.olivine.search.match.QueryBudget;

import org.jspecify.annotations.Nullable;

import java.util.function.Consumer;

/**
 * APPLY, which stores an expression's value, or FILTER, which drops the rows for which it is false.
 */
final class ExpressionStep implements AggregateStep {
    private static final int BYTES_PER_CHAR = 64;

    private final String text;
    private final @Nullable String label;
    private RowExpression expression = row -> RowValues.NULL;
    private int slot;

    /** The label is null for FILTER. */
    ExpressionStep(String text, @Nullable String label) {
        this.text = text;
        this.label = label;
    }

    boolean isFilter() {
        return label == null;
    }

    @Override
    public RowLayout bind(RowLayout input, QueryBudget budget) {
        budget.spend((long) BYTES_PER_CHAR * text.length());
        budget.step(text.length());
        expression =
                RowExpressionParser.parse(
                        text, name -> input.find(name, "Property `%s` not loaded nor in pipeline"));
        if (label != null) {
            slot = input.add(label);
        }
        return input;
    }

    @Override
    public void accept(AggregateRow row, Consumer<AggregateRow> next) {
        Object value = expression.evaluate(row);
        if (!isFilter()) {
            row.set(slot, value);
            next.accept(row);
        } else if (RowValues.isTrue(value)) {
            next.accept(row);
        }
    }
}
