package dev.olivine.search.expression;

import org.jspecify.annotations.Nullable;

/** A parsed expression. It is immutable. */
public interface RowExpression {
    /** What an expression is computed from. */
    interface RowInputs {
        /** Returns the value of the property that was given a slot, or null if the row lacks it. */
        @Nullable Object get(int slot);

        /**
         * Is told of each piece of work, about one for each operator or 64 bytes read. It may
         * throw.
         */
        void step(long count);

        /** Is told of memory before it is allocated. It may throw. */
        void spend(long bytes);

        /** Returns whether comparing a missing property gives false, instead of an error. */
        default boolean comparesMissing() {
            return false;
        }
    }

    /** Returns one of the {@link RowValues}, or throws a {@code CommandException}. */
    Object evaluate(RowInputs row);

    /** Returns whether this is a property that the row lacks. */
    default boolean isMissing(RowInputs row) {
        return false;
    }
}
