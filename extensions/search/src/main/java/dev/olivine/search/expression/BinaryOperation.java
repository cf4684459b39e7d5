package dev.olivine.search.expression;

import static dev.olivine.search.schema.SearchArguments.refusal;

import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

/** The operators with two operands. One whose symbol starts with another's comes first. */
enum BinaryOperation {
    OR("||", 0),
    AND("&&", 1),
    EQUAL("==", 2),
    UNEQUAL("!=", 2),
    AT_MOST("<=", 2),
    AT_LEAST(">=", 2),
    LESS("<", 2),
    GREATER(">", 2),
    PLUS("+", 3),
    MINUS("-", 3),
    TIMES("*", 4),
    DIVIDED("/", 4),
    REMAINDER("%", 4),
    POWER("^", 5);

    final String symbol;

    /** A higher level binds more tightly. */
    final int level;

    BinaryOperation(String symbol, int level) {
        this.symbol = symbol;
        this.level = level;
    }

    boolean isComparison() {
        return level == EQUAL.level;
    }

    Object apply(Object left, RowExpression right, RowExpression.RowInputs row) {
        row.step(1);
        return switch (this) {
            case OR ->
                    RowValues.of(RowValues.isTrue(left) || RowValues.isTrue(right.evaluate(row)));
            case AND ->
                    RowValues.of(RowValues.isTrue(left) && RowValues.isTrue(right.evaluate(row)));
            case EQUAL -> RowValues.of(RowValues.compare(left, right.evaluate(row)) == 0);
            case UNEQUAL -> RowValues.of(RowValues.compare(left, right.evaluate(row)) != 0);
            case AT_MOST -> RowValues.of(order(left, right.evaluate(row)) <= 0);
            case AT_LEAST -> RowValues.of(order(left, right.evaluate(row)) >= 0);
            case LESS -> RowValues.of(order(left, right.evaluate(row)) < 0);
            case GREATER -> RowValues.of(order(left, right.evaluate(row)) > 0);
            case PLUS -> number(left) + number(right.evaluate(row));
            case MINUS -> number(left) - number(right.evaluate(row));
            case TIMES -> number(left) * number(right.evaluate(row));
            case DIVIDED -> number(left) / number(right.evaluate(row));
            case REMAINDER -> number(left) % number(right.evaluate(row));
            case POWER -> StrictMath.pow(number(left), number(right.evaluate(row)));
        };
    }

    /** Returns NaN if an operand is, so that no such comparison holds. */
    private static double order(Object left, Object right) {
        Object other =
                left instanceof Double ? right : right instanceof Double ? left : RowValues.NULL;
        if (other instanceof Bytes text && RowValues.number(text) == null) {
            throw refusal("Error converting string '%s' to number", Utf8.text(text));
        }
        boolean hasNan =
                (left instanceof Double one && one.isNaN())
                        || (right instanceof Double two && two.isNaN());
        return hasNan ? Double.NaN : RowValues.compare(left, right);
    }

    private static double number(Object value) {
        Double number = RowValues.number(value);
        if (number == null) {
            throw new CommandException("Invalid numeric value");
        }
        return number;
    }
}
