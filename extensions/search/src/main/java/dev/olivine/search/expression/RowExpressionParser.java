package dev.olivine.search.expression;

import static dev.olivine.search.schema.SearchArguments.refusal;

import dev.olivine.search.expression.RowExpression.RowInputs;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses an expression by precedence climbing.
 *
 * <p>A run of operators, as in {@code a || b || c}, becomes one node that is computed in a loop. So
 * only nesting takes stack, here and in evaluation, and one limit bounds both.
 */
public final class RowExpressionParser {
    private static final int MAX_DEPTH = 128;
    private static final List<BinaryOperation> OPERATIONS = List.of(BinaryOperation.values());
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(\\d++(\\.\\d++)?([eE][+-]?\\d++)?|inf\\b)");
    private static final Pattern SYMBOL = Pattern.compile("[A-Za-z]\\w*+");

    private record RowProperty(String name, int slot) implements RowExpression {
        @Override
        public Object evaluate(RowInputs row) {
            Object value = row.get(slot);
            if (value == null) {
                throw refusal(
                        "Could not find the value for a parameter name, consider using EXISTS if"
                                + " applicable for %s",
                        name);
            } else if (value instanceof Bytes text) {
                row.step(text.length() / 64);
            }
            return value;
        }

        @Override
        public boolean isMissing(RowInputs row) {
            return row.get(slot) == null;
        }
    }

    private record OperationRun(
            RowExpression first, List<BinaryOperation> operations, List<RowExpression> operands)
            implements RowExpression {
        @Override
        public Object evaluate(RowInputs row) {
            boolean skipsFirst =
                    row.comparesMissing()
                            && operations.getFirst().isComparison()
                            && (first.isMissing(row) || operands.getFirst().isMissing(row));
            Object value = skipsFirst ? RowValues.of(false) : first.evaluate(row);
            for (int i = skipsFirst ? 1 : 0; i < operations.size(); i++) {
                value = operations.get(i).apply(value, operands.get(i), row);
            }
            return value;
        }
    }

    private final String text;
    private final ToIntFunction<String> slots;
    private int at;
    private int depth;

    private RowExpressionParser(String text, ToIntFunction<String> slots) {
        this.text = text;
        this.slots = slots;
    }

    /**
     * Returns an expression, or throws a {@link CommandException}.
     *
     * @param slots gives a property's name the number by which its value will be asked for
     */
    public static RowExpression parse(String text, ToIntFunction<String> slots) {
        RowExpressionParser parser = new RowExpressionParser(text, slots);
        RowExpression expression = parser.expression(0);
        if (parser.skipSpaces()) {
            throw parser.syntaxError();
        }
        return expression;
    }

    private RowExpression expression(int level) {
        if (++depth > MAX_DEPTH) {
            throw CommandException.error("an expression can nest at most " + MAX_DEPTH + " deep");
        }
        RowExpression first = operand();
        List<BinaryOperation> operations = new ArrayList<>();
        List<RowExpression> operands = new ArrayList<>();
        for (BinaryOperation next = peekOperation();
                next != null && next.level >= level;
                next = peekOperation()) {
            if (next.isComparison()
                    && !operations.isEmpty()
                    && operations.getLast().isComparison()) {
                throw syntaxError();
            }
            at += next.symbol.length();
            operations.add(next);
            operands.add(expression(next == BinaryOperation.POWER ? next.level : next.level + 1));
        }
        depth--;
        return operations.isEmpty() ? first : new OperationRun(first, operations, operands);
    }

    private @Nullable BinaryOperation peekOperation() {
        skipSpaces();
        for (BinaryOperation operation : OPERATIONS) {
            if (text.startsWith(operation.symbol, at)) {
                return operation;
            }
        }
        return null;
    }

    private RowExpression operand() {
        if (accept('(')) {
            RowExpression inner = expression(0);
            expect(')');
            return inner;
        } else if (accept('!')) {
            RowExpression inner = expression(BinaryOperation.EQUAL.level);
            return row -> RowValues.of(!RowValues.isTrue(inner.evaluate(row)));
        } else if (accept('@')) {
            String name = readWhile(c -> c == '_' || (c > ' ' && !isPunctuation(c)));
            if (name.isEmpty()) {
                throw syntaxError();
            }
            return new RowProperty(name, slots.applyAsInt(name));
        } else if (accept('"') || accept('\'')) {
            char quote = text.charAt(at - 1);
            Bytes string = Utf8.bytes(readWhile(c -> c != quote));
            expect(quote);
            return row -> string;
        }
        String digits = match(NUMBER);
        if (digits != null) {
            Double number = Double.valueOf(digits.replace("inf", "Infinity"));
            return row -> number;
        }
        String symbol = match(SYMBOL);
        if (symbol == null) {
            throw syntaxError();
        } else if (accept('(')) {
            return ExpressionFunctions.call(symbol, arguments());
        } else if (!symbol.equals("NULL")) {
            throw refusal("Unknown symbol '%s'", symbol);
        }
        return row -> RowValues.NULL;
    }

    private List<RowExpression> arguments() {
        List<RowExpression> arguments = new ArrayList<>();
        if (!accept(')')) {
            do {
                arguments.add(expression(0));
            } while (accept(','));
            expect(')');
        }
        return arguments;
    }

    /** A backslash makes a space or a punctuation mark part of the text. */
    private String readWhile(IntPredicate belongs) {
        StringBuilder read = new StringBuilder();
        for (; at < text.length(); at++) {
            if (text.charAt(at) == '\\'
                    && at + 1 < text.length()
                    && (isPunctuation(text.charAt(at + 1)) || text.charAt(at + 1) == ' ')) {
                at++;
            } else if (!belongs.test(text.charAt(at))) {
                break;
            }
            read.append(text.charAt(at));
        }
        return read.toString();
    }

    private static boolean isPunctuation(int c) {
        return c > ' ' && c < 127 && !Character.isLetterOrDigit(c);
    }

    private @Nullable String match(Pattern pattern) {
        Matcher matcher = pattern.matcher(text).region(at, text.length());
        if (!matcher.lookingAt()) {
            return null;
        }
        at = matcher.end();
        return matcher.group();
    }

    /** Returns whether any text is left. */
    private boolean skipSpaces() {
        while (at < text.length() && text.charAt(at) <= ' ') {
            at++;
        }
        return at < text.length();
    }

    private boolean accept(char wanted) {
        boolean isNext = skipSpaces() && text.charAt(at) == wanted;
        at += isNext ? 1 : 0;
        return isNext;
    }

    private void expect(char wanted) {
        if (!accept(wanted)) {
            throw syntaxError();
        }
    }

    private CommandException syntaxError() {
        return refusal("Syntax error at offset " + at + " near '%s'", text.substring(at));
    }
}
