package dev.olivine.search.aggregate;

import dev.olivine.search.expression.RowExpression;
import dev.olivine.search.expression.RowValues;
import dev.olivine.search.match.QueryBudget;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.Map;
import java.util.Objects;

/** One row on its way through the steps. Its {@link RowLayout} says what each slot is. */
final class AggregateRow implements RowExpression.RowInputs {
    private static final int ROW_BYTES = 64;
    private static final int FIELD_BYTES = 128;

    /** A JSON path in dialect 3: steps use its first value, and the reply shows them all. */
    record ShownValue(Object value, Bytes shown) {}

    private final @Nullable Object[] values;
    private final QueryBudget budget;

    /** What {@code LOAD *} gave. */
    Map<Bytes, Bytes> wholeDocument = Map.of();

    AggregateRow(RowLayout layout, QueryBudget budget) {
        this.values = new Object[layout.size()];
        this.budget = budget;
    }

    @Override
    public @Nullable Object get(int slot) {
        return values[slot] instanceof ShownValue both ? both.value() : values[slot];
    }

    Object getOrNull(int slot) {
        return Objects.requireNonNullElse(get(slot), RowValues.NULL);
    }

    @Nullable Object shown(int slot) {
        return values[slot] instanceof ShownValue both ? both.shown() : values[slot];
    }

    void set(int slot, @Nullable Object value) {
        values[slot] = value;
    }

    /** Claims memory for the row itself. What its values hold was claimed when they were made. */
    void keep() {
        budget.spend(ROW_BYTES * (1L + values.length) + (long) FIELD_BYTES * wholeDocument.size());
    }

    @Override
    public void step(long count) {
        budget.step(count);
    }

    @Override
    public void spend(long bytes) {
        budget.spend(bytes);
    }
}
