package dev.olivine.lua.compiler;

import dev.olivine.lua.value.FieldLookup;
import dev.olivine.lua.value.LuaString;

import org.jspecify.annotations.Nullable;

import java.util.List;

/** An expression of the syntax tree. A {@code line} is the one that a runtime error reports. */
sealed interface Expression {
    /** Returns whether it gives any number of values when it is the last of a list. */
    default boolean isOpen() {
        return this instanceof Invocation || this instanceof Varargs;
    }

    /**
     * An expression that goes on from another, its head. Such chains, like {@code a + b + c} or
     * {@code a.b().c}, have no limit on their length, so nothing may recurse along the heads.
     */
    sealed interface Chained extends Expression {
        Expression head();
    }

    record Literal(@Nullable Object value) implements Expression {}

    record Varargs() implements Expression {}

    /** A variable of this function or of one around it. */
    record LocalName(Variable variable) implements Expression {}

    record GlobalName(FieldLookup lookup, int line) implements Expression {
        LuaString name() {
            return lookup.name();
        }
    }

    record Parenthesized(Expression inner) implements Expression {}

    record Indexing(Expression head, Expression key, int line) implements Chained {}

    /** The {@code :name} of a method call. */
    record MethodLookup(LuaString name, int line) {}

    /** A call of its head, or of its head's method. */
    record Invocation(
            Expression head, @Nullable MethodLookup method, List<Expression> arguments, int line)
            implements Chained {}

    /** Arithmetic or a comparison. */
    record Binary(Expression head, TokenType operator, Expression right, int line)
            implements Chained {}

    record Unary(TokenType operator, Expression operand, int line) implements Expression {}

    /** Two or more operands, joined all by {@code and} or all by {@code or}. */
    record Logical(TokenType operator, List<Expression> operands) implements Expression {}

    record Concat(List<Expression> parts, int line) implements Expression {}

    record TableLiteral(List<TableEntry> entries) implements Expression {}

    /** An entry of a {@link TableLiteral}. An item of its list has no key. */
    record TableEntry(@Nullable Expression key, Expression value, int line) {}

    /**
     * A function, or a whole source.
     *
     * @param packedVarargs the variable {@code arg}, if the function has varargs and is not main
     * @param usesVarargs whether it has the expression "...", which leaves {@code arg} nil
     * @param captured the variables of enclosing functions that it, or one inside it, uses
     */
    record FunctionLiteral(
            List<Variable> parameters,
            @Nullable Variable packedVarargs,
            boolean usesVarargs,
            List<Variable> captured,
            List<Statement> body,
            int line)
            implements Expression {}
}
