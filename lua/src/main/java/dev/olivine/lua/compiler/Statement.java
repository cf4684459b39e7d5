package dev.olivine.lua.compiler;

import dev.olivine.lua.compiler.Expression.FunctionLiteral;

import java.util.List;

/** A statement of the syntax tree. A {@code line} is the one that a runtime error reports. */
sealed interface Statement {
    record LocalDeclaration(List<Variable> variables, List<Expression> values)
            implements Statement {}

    record LocalFunction(Variable variable, FunctionLiteral function) implements Statement {}

    record Assignment(List<Expression> targets, List<Expression> values, int line)
            implements Statement {}

    record CallStatement(Expression call) implements Statement {}

    record DoBlock(List<Statement> body) implements Statement {}

    record IfStatement(List<Clause> clauses, List<Statement> otherwise) implements Statement {}

    /** An {@code if} or {@code elseif} of an {@link IfStatement}. */
    record Clause(Expression condition, List<Statement> body) {}

    sealed interface Loop extends Statement {
        int line();
    }

    record WhileLoop(Expression condition, List<Statement> body, int line) implements Loop {}

    record RepeatLoop(List<Statement> body, Expression condition, int line) implements Loop {}

    /** Either kind of {@code for}. Its values fill the loop's three hidden registers. */
    record ForLoop(
            boolean isNumeric,
            List<Variable> variables,
            List<Expression> values,
            List<Statement> body,
            int line)
            implements Loop {}

    record ReturnStatement(List<Expression> values) implements Statement {}

    record BreakStatement() implements Statement {}
}
