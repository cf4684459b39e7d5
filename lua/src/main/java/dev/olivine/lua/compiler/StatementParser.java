package dev.olivine.lua.compiler;

import static dev.olivine.lua.compiler.LuaExpressionParser.USUAL_LIST_LENGTH;
import static dev.olivine.lua.compiler.TokenType.ASSIGN;
import static dev.olivine.lua.compiler.TokenType.BREAK;
import static dev.olivine.lua.compiler.TokenType.CLOSE_PARENTHESIS;
import static dev.olivine.lua.compiler.TokenType.COLON;
import static dev.olivine.lua.compiler.TokenType.COMMA;
import static dev.olivine.lua.compiler.TokenType.DO;
import static dev.olivine.lua.compiler.TokenType.DOT;
import static dev.olivine.lua.compiler.TokenType.ELLIPSIS;
import static dev.olivine.lua.compiler.TokenType.ELSE;
import static dev.olivine.lua.compiler.TokenType.ELSEIF;
import static dev.olivine.lua.compiler.TokenType.END;
import static dev.olivine.lua.compiler.TokenType.END_OF_SOURCE;
import static dev.olivine.lua.compiler.TokenType.FOR;
import static dev.olivine.lua.compiler.TokenType.FUNCTION;
import static dev.olivine.lua.compiler.TokenType.IF;
import static dev.olivine.lua.compiler.TokenType.IN;
import static dev.olivine.lua.compiler.TokenType.NAME;
import static dev.olivine.lua.compiler.TokenType.OPEN_PARENTHESIS;
import static dev.olivine.lua.compiler.TokenType.REPEAT;
import static dev.olivine.lua.compiler.TokenType.RETURN;
import static dev.olivine.lua.compiler.TokenType.SEMICOLON;
import static dev.olivine.lua.compiler.TokenType.THEN;
import static dev.olivine.lua.compiler.TokenType.UNTIL;
import static dev.olivine.lua.compiler.TokenType.WHILE;

import dev.olivine.lua.compiler.Expression.FunctionLiteral;
import dev.olivine.lua.compiler.Expression.GlobalName;
import dev.olivine.lua.compiler.Expression.Indexing;
import dev.olivine.lua.compiler.Expression.Invocation;
import dev.olivine.lua.compiler.Expression.Literal;
import dev.olivine.lua.compiler.Expression.LocalName;
import dev.olivine.lua.compiler.Scopes.OpenFunction;
import dev.olivine.lua.compiler.Statement.Assignment;
import dev.olivine.lua.compiler.Statement.BreakStatement;
import dev.olivine.lua.compiler.Statement.CallStatement;
import dev.olivine.lua.compiler.Statement.Clause;
import dev.olivine.lua.compiler.Statement.DoBlock;
import dev.olivine.lua.compiler.Statement.ForLoop;
import dev.olivine.lua.compiler.Statement.IfStatement;
import dev.olivine.lua.compiler.Statement.LocalDeclaration;
import dev.olivine.lua.compiler.Statement.LocalFunction;
import dev.olivine.lua.compiler.Statement.RepeatLoop;
import dev.olivine.lua.compiler.Statement.ReturnStatement;
import dev.olivine.lua.compiler.Statement.WhileLoop;
import dev.olivine.lua.compiler.SymbolTable.Symbol;
import dev.olivine.lua.vm.LoopInstructions;

import java.util.ArrayList;
import java.util.List;

/** Parses statements and function bodies. */
final class StatementParser {
    private final Lexer lexer;
    private final Scopes scopes;
    private final LuaExpressionParser expressions;

    StatementParser(Lexer lexer) {
        this.lexer = lexer;
        this.scopes = new Scopes(lexer);
        this.expressions = new LuaExpressionParser(lexer, scopes, this);
    }

    FunctionLiteral mainFunction() {
        OpenFunction main = scopes.openFunction(0);
        main.hasVarargs = true;
        List<Statement> body = statements();
        lexer.expect(END_OF_SOURCE);
        return new FunctionLiteral(List.of(), null, main.usesVarargs, List.of(), body, 1);
    }

    /** Parses from the parameters to the "end". A method has a first parameter {@code self}. */
    FunctionLiteral functionBody(int line, boolean isMethod) {
        int mark = scopes.mark();
        OpenFunction function = scopes.openFunction(line);
        List<Variable> parameters = new ArrayList<>(USUAL_LIST_LENGTH);
        lexer.expect(OPEN_PARENTHESIS);
        if (isMethod) {
            parameters.add(scopes.declareImplicit("self"));
        }
        function.hasVarargs = lexer.type() != CLOSE_PARENTHESIS && parameters(parameters);
        scopes.activate(parameters);
        Variable packed = null;
        if (function.hasVarargs) {
            packed = scopes.declareImplicit("arg");
            scopes.activate(List.of(packed));
        }
        lexer.expect(CLOSE_PARENTHESIS);
        List<Statement> body = statements();
        lexer.expectClosing(END, FUNCTION, line);
        scopes.closeFunction(mark);
        return new FunctionLiteral(
                parameters, packed, function.usesVarargs, function.captured, body, line);
    }

    /** Adds the named parameters to a list, and returns whether "..." follows them. */
    private boolean parameters(List<Variable> parameters) {
        do {
            if (lexer.accept(ELLIPSIS)) {
                return true;
            } else if (lexer.type() != NAME) {
                throw lexer.error("<name> or '...' expected");
            }
            parameters.add(scopes.declare(lexer.expectName()));
        } while (lexer.accept(COMMA));
        return false;
    }

    private List<Statement> block() {
        int mark = scopes.mark();
        List<Statement> body = statements();
        scopes.closeBlock(mark);
        return body;
    }

    /** Parses up to the end of a block, and leaves its variables in scope. */
    private List<Statement> statements() {
        scopes.nest();
        List<Statement> body = new ArrayList<>();
        boolean hasLeft = false;
        while (!hasLeft && !lexer.type().endsBlock()) {
            hasLeft = lexer.type() == RETURN || lexer.type() == BREAK;
            body.add(statement());
            lexer.accept(SEMICOLON);
        }
        scopes.unnest();
        return body;
    }

    private Statement statement() {
        int line = lexer.line;
        return switch (lexer.type()) {
            case IF -> ifStatement(line);
            case WHILE -> whileLoop(line);
            case REPEAT -> repeatLoop(line);
            case FOR -> forLoop(line);
            case DO -> doBlock(line);
            case FUNCTION -> functionStatement(line);
            case LOCAL -> localStatement();
            case RETURN -> returnStatement();
            case BREAK -> breakStatement();
            default -> callOrAssignment();
        };
    }

    private Statement ifStatement(int line) {
        List<Clause> clauses = new ArrayList<>(USUAL_LIST_LENGTH);
        do {
            lexer.advance();
            Expression condition = expressions.expression();
            lexer.expect(THEN);
            clauses.add(new Clause(condition, block()));
        } while (lexer.type() == ELSEIF);
        List<Statement> otherwise = lexer.accept(ELSE) ? block() : List.of();
        lexer.expectClosing(END, IF, line);
        return new IfStatement(clauses, otherwise);
    }

    private Statement doBlock(int line) {
        lexer.advance();
        List<Statement> body = block();
        lexer.expectClosing(END, DO, line);
        return new DoBlock(body);
    }

    private Statement whileLoop(int line) {
        lexer.advance();
        Expression condition = expressions.expression();
        lexer.expect(DO);
        return new WhileLoop(condition, loopBody(List.of(), WHILE, line), line);
    }

    private Statement repeatLoop(int line) {
        lexer.advance();
        int mark = scopes.mark();
        scopes.function().openLoops++;
        List<Statement> body = statements();
        scopes.function().openLoops--;
        lexer.expectClosing(UNTIL, REPEAT, line);
        Expression condition = expressions.expression();
        scopes.closeBlock(mark);
        return new RepeatLoop(body, condition, line);
    }

    private Statement forLoop(int line) {
        lexer.advance();
        Symbol first = lexer.expectName();
        boolean isNumeric = lexer.type() == ASSIGN;
        if (!isNumeric && lexer.type() != COMMA && lexer.type() != IN) {
            throw lexer.error("'=' or 'in' expected");
        }
        scopes.countLocals(LoopInstructions.HIDDEN_REGISTERS);
        List<Variable> variables = variables(first);
        lexer.expect(isNumeric ? ASSIGN : IN);
        int valuesLine = lexer.line;
        List<Expression> values = isNumeric ? range() : expressions.list();
        lexer.expect(DO);
        int errorLine = isNumeric ? lexer.previousLine() : valuesLine;
        List<Statement> body = loopBody(variables, FOR, line);
        scopes.countLocals(-LoopInstructions.HIDDEN_REGISTERS);
        return new ForLoop(isNumeric, variables, values, body, errorLine);
    }

    /** Parses a numeric loop's start, limit and step, each of which is exactly one value. */
    private List<Expression> range() {
        Expression start = expressions.expression();
        lexer.expect(COMMA);
        Expression limit = expressions.expression();
        Expression step = lexer.accept(COMMA) ? expressions.expression() : new Literal(1.0);
        return List.of(start, limit, step);
    }

    private List<Statement> loopBody(List<Variable> variables, TokenType opener, int line) {
        int mark = scopes.mark();
        scopes.activate(variables);
        scopes.function().openLoops++;
        List<Statement> body = statements();
        scopes.function().openLoops--;
        scopes.closeBlock(mark);
        lexer.expectClosing(END, opener, line);
        return body;
    }

    private Statement functionStatement(int line) {
        lexer.advance();
        Expression target = scopes.resolve(lexer.expectName());
        while (lexer.type() == DOT) {
            target = expressions.field(target);
        }
        boolean isMethod = lexer.type() == COLON;
        target = assigned(isMethod ? expressions.field(target) : target);
        return new Assignment(List.of(target), List.of(functionBody(line, isMethod)), line);
    }

    private Statement localStatement() {
        lexer.advance();
        if (lexer.accept(FUNCTION)) {
            Variable variable = scopes.declare(lexer.expectName());
            scopes.activate(List.of(variable));
            return new LocalFunction(variable, functionBody(lexer.line, false));
        }
        List<Variable> variables = variables(lexer.expectName());
        List<Expression> values = lexer.accept(ASSIGN) ? expressions.list() : List.of();
        scopes.activate(variables);
        return new LocalDeclaration(variables, values);
    }

    /** Declares a name, and any more that follow it after commas. */
    private List<Variable> variables(Symbol first) {
        List<Variable> variables = new ArrayList<>(USUAL_LIST_LENGTH);
        variables.add(scopes.declare(first));
        while (lexer.accept(COMMA)) {
            variables.add(scopes.declare(lexer.expectName()));
        }
        return variables;
    }

    private Statement returnStatement() {
        lexer.advance();
        boolean isEmpty = lexer.type().endsBlock() || lexer.type() == SEMICOLON;
        return new ReturnStatement(isEmpty ? List.of() : expressions.list());
    }

    private Statement breakStatement() {
        lexer.advance();
        if (scopes.function().openLoops == 0) {
            throw lexer.error("no loop to break");
        }
        return new BreakStatement();
    }

    private Statement callOrAssignment() {
        Expression first = expressions.suffixed();
        if (first instanceof Invocation) {
            return new CallStatement(first);
        }
        List<Expression> targets = new ArrayList<>(USUAL_LIST_LENGTH);
        targets.add(assigned(first));
        while (lexer.accept(COMMA)) {
            targets.add(assigned(expressions.suffixed()));
        }
        lexer.expect(ASSIGN);
        return new Assignment(targets, expressions.list(), lexer.previousLine());
    }

    private Expression assigned(Expression target) {
        if (target instanceof LocalName(Variable variable)) {
            variable.isAssigned = true;
        } else if (!(target instanceof GlobalName || target instanceof Indexing)) {
            throw lexer.error("syntax error");
        }
        return target;
    }
}
