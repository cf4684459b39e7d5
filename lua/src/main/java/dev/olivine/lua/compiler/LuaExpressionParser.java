package dev.olivine.lua.compiler;

import static dev.olivine.lua.compiler.TokenType.AND;
import static dev.olivine.lua.compiler.TokenType.ASSIGN;
import static dev.olivine.lua.compiler.TokenType.CLOSE_BRACE;
import static dev.olivine.lua.compiler.TokenType.CLOSE_BRACKET;
import static dev.olivine.lua.compiler.TokenType.CLOSE_PARENTHESIS;
import static dev.olivine.lua.compiler.TokenType.COMMA;
import static dev.olivine.lua.compiler.TokenType.CONCAT;
import static dev.olivine.lua.compiler.TokenType.HASH;
import static dev.olivine.lua.compiler.TokenType.MINUS;
import static dev.olivine.lua.compiler.TokenType.NAME;
import static dev.olivine.lua.compiler.TokenType.NOT;
import static dev.olivine.lua.compiler.TokenType.OPEN_BRACE;
import static dev.olivine.lua.compiler.TokenType.OPEN_BRACKET;
import static dev.olivine.lua.compiler.TokenType.OPEN_PARENTHESIS;
import static dev.olivine.lua.compiler.TokenType.OR;
import static dev.olivine.lua.compiler.TokenType.SEMICOLON;
import static dev.olivine.lua.compiler.TokenType.UNARY_PRECEDENCE;

import dev.olivine.lua.compiler.Expression.Binary;
import dev.olivine.lua.compiler.Expression.Concat;
import dev.olivine.lua.compiler.Expression.GlobalName;
import dev.olivine.lua.compiler.Expression.Indexing;
import dev.olivine.lua.compiler.Expression.Invocation;
import dev.olivine.lua.compiler.Expression.Literal;
import dev.olivine.lua.compiler.Expression.Logical;
import dev.olivine.lua.compiler.Expression.MethodLookup;
import dev.olivine.lua.compiler.Expression.Parenthesized;
import dev.olivine.lua.compiler.Expression.TableEntry;
import dev.olivine.lua.compiler.Expression.TableLiteral;
import dev.olivine.lua.compiler.Expression.Unary;
import dev.olivine.lua.compiler.Expression.Varargs;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.Values;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/** Parses expressions, by precedence climbing. */
final class LuaExpressionParser {
    /** Most lists are no longer, and an ArrayList would start with room for ten. */
    static final int USUAL_LIST_LENGTH = 3;

    private final Lexer lexer;
    private final Scopes scopes;
    private final StatementParser statements;

    LuaExpressionParser(Lexer lexer, Scopes scopes, StatementParser statements) {
        this.lexer = lexer;
        this.scopes = scopes;
        this.statements = statements;
    }

    Expression expression() {
        return operators(1);
    }

    List<Expression> list() {
        List<Expression> list = new ArrayList<>(USUAL_LIST_LENGTH);
        Expression last = expression();
        while (lexer.accept(COMMA)) {
            list.add(settled(last));
            last = expression();
        }
        list.add(last);
        return list;
    }

    /** Parses a name or a parenthesis, with all the indexes and calls that follow it. */
    Expression suffixed() {
        Expression head = primary();
        while (true) {
            switch (lexer.type()) {
                case DOT -> head = field(head);
                case OPEN_BRACKET -> head = new Indexing(head, bracketed(), lexer.previousLine());
                case COLON -> {
                    lexer.advance();
                    LuaString name = lexer.expectName().text;
                    head = invocation(settled(head), new MethodLookup(name, lexer.previousLine()));
                }
                case OPEN_PARENTHESIS, OPEN_BRACE, STRING -> head = invocation(head, null);
                default -> {
                    return head;
                }
            }
        }
    }

    /** Parses a dot or a colon, and the name after it. */
    Expression field(Expression table) {
        lexer.advance();
        return new Indexing(table, new Literal(lexer.expectName().text), lexer.previousLine());
    }

    /** Parses operands that are joined by operators of at least a precedence. */
    private Expression operators(int leastPrecedence) {
        scopes.nest();
        Expression left = unary();
        while (lexer.type().precedence >= leastPrecedence) {
            TokenType operator = lexer.type();
            lexer.advance();
            left = settled(left);
            Expression right =
                    operators(operator.precedence + (operator.isRightAssociative() ? 0 : 1));
            left = join(left, operator, right);
        }
        scopes.unnest();
        return left;
    }

    private Expression join(Expression left, TokenType operator, Expression right) {
        if (operator == CONCAT) {
            List<Expression> parts =
                    right instanceof Concat rest ? rest.parts() : new ArrayList<>(List.of(right));
            parts.addFirst(left);
            return new Concat(parts, lexer.previousLine());
        } else if (operator != AND && operator != OR) {
            return new Binary(left, operator, right, lexer.previousLine());
        } else if (left instanceof Literal(Object value)
                && Values.isTrue(value) == (operator == AND)) {
            return new Parenthesized(right);
        } else if (left instanceof Logical earlier && earlier.operator() == operator) {
            earlier.operands().add(right);
            return earlier;
        }
        return new Logical(operator, new ArrayList<>(List.of(left, right)));
    }

    private Expression unary() {
        TokenType operator = lexer.type();
        if (operator != NOT && operator != MINUS && operator != HASH) {
            return simple();
        }
        lexer.advance();
        Expression operand = operators(UNARY_PRECEDENCE);
        if (operator == MINUS && operand instanceof Literal(Double number)) {
            return new Literal(-number);
        }
        return new Unary(operator, operand, lexer.previousLine());
    }

    private Expression simple() {
        return switch (lexer.type()) {
            case NIL -> literal(null);
            case TRUE -> literal(true);
            case FALSE -> literal(false);
            case NUMBER -> literal(lexer.number());
            case STRING -> literal(lexer.symbol().text);
            case ELLIPSIS -> varargs();
            case OPEN_BRACE -> table();
            case FUNCTION -> {
                lexer.advance();
                yield statements.functionBody(lexer.line, false);
            }
            default -> suffixed();
        };
    }

    private Expression literal(@Nullable Object value) {
        lexer.advance();
        return new Literal(value);
    }

    private Expression varargs() {
        if (!scopes.function().hasVarargs) {
            throw lexer.error("cannot use '...' outside a vararg function");
        }
        scopes.function().usesVarargs = true;
        lexer.advance();
        return new Varargs();
    }

    private Expression primary() {
        int line = lexer.line;
        if (lexer.type() == NAME) {
            return scopes.resolve(lexer.expectName());
        } else if (!lexer.accept(OPEN_PARENTHESIS)) {
            throw lexer.error("unexpected symbol");
        }
        Expression inner = expression();
        lexer.expectClosing(CLOSE_PARENTHESIS, OPEN_PARENTHESIS, line);
        return new Parenthesized(settled(inner));
    }

    private Expression bracketed() {
        lexer.advance();
        Expression key = expression();
        lexer.expect(CLOSE_BRACKET);
        return key;
    }

    private Expression invocation(Expression head, @Nullable MethodLookup method) {
        int line = lexer.line;
        List<Expression> arguments =
                switch (lexer.type()) {
                    case STRING, OPEN_BRACE -> List.of(simple());
                    case OPEN_PARENTHESIS -> arguments(line);
                    default -> throw lexer.error("function arguments expected");
                };
        return new Invocation(head, method, arguments, line);
    }

    private List<Expression> arguments(int line) {
        if (line != lexer.previousLine()) {
            throw lexer.error("ambiguous syntax (function call x new statement)");
        }
        lexer.advance();
        if (lexer.accept(CLOSE_PARENTHESIS)) {
            return List.of();
        }
        List<Expression> arguments = list();
        lexer.expectClosing(CLOSE_PARENTHESIS, OPEN_PARENTHESIS, line);
        arguments.add(settled(arguments.removeLast()));
        return arguments;
    }

    private Expression table() {
        int line = lexer.line;
        lexer.advance();
        List<TableEntry> entries = new ArrayList<>();
        boolean isClosed = lexer.accept(CLOSE_BRACE);
        while (!isClosed) {
            Expression key = entryKey();
            Expression value = expression();
            int valueLine = lexer.previousLine();
            isClosed =
                    !(lexer.accept(COMMA) || lexer.accept(SEMICOLON))
                            || lexer.type() == CLOSE_BRACE;
            if (isClosed) {
                lexer.expectClosing(CLOSE_BRACE, OPEN_BRACE, line);
            }
            entries.add(new TableEntry(key, key == null ? settled(value) : value, valueLine));
        }
        return new TableLiteral(entries);
    }

    private @Nullable Expression entryKey() {
        Expression key = null;
        if (lexer.type() == OPEN_BRACKET) {
            key = bracketed();
        } else if (lexer.type() == NAME && lexer.isBeforeAssign()) {
            key = literal(lexer.symbol().text);
        }
        if (key != null) {
            lexer.expect(ASSIGN);
        }
        return key;
    }

    /**
     * Moves a read of a global or a field to the line of the token that was just passed. Lua 5.1
     * reports it there, because only that token shows what the value is for.
     */
    private Expression settled(Expression value) {
        int line = lexer.previousLine();
        if (value instanceof GlobalName global && global.line() != line) {
            return new GlobalName(global.lookup(), line);
        } else if (value instanceof Indexing indexing && indexing.line() != line) {
            return new Indexing(indexing.head(), indexing.key(), line);
        }
        return value;
    }
}
