package dev.olivine.lua.compiler;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.lua.compiler.Expression.GlobalName;
import dev.olivine.lua.compiler.Expression.LocalName;
import dev.olivine.lua.compiler.SymbolTable.Symbol;
import dev.olivine.lua.value.LuaError;

import java.util.ArrayList;
import java.util.List;

/** The functions and variables that are open where the parser is, with Lua 5.1's limits on them. */
final class Scopes {
    static final String TOO_DEEP = "chunk has too many syntax levels";

    private static final int MAX_NESTING = 200;
    private static final int MAX_LOCALS = 200;
    private static final int MAX_UPVALUES = 60;
    private static final int VARIABLE_BYTES = 40;

    /** A function whose end the parser has not reached. */
    static final class OpenFunction {
        final int line;
        final List<Variable> captured = new ArrayList<>();
        boolean hasVarargs;
        boolean usesVarargs;
        int openLoops;

        /** Its variables that have been declared, whether or not they are in scope yet. */
        private int locals;

        private OpenFunction(int line) {
            this.line = line;
        }
    }

    private final Lexer lexer;
    private final List<OpenFunction> functions = new ArrayList<>();
    private final List<Variable> inScope = new ArrayList<>();
    private int nesting;

    Scopes(Lexer lexer) {
        this.lexer = lexer;
    }

    /** Counts a block or an expression inside another, which is what bounds all recursion. */
    void nest() {
        if (++nesting > MAX_NESTING) {
            throw lexer.compilation.error(lexer.line, TOO_DEEP);
        }
    }

    void unnest() {
        nesting--;
    }

    OpenFunction function() {
        return functions.getLast();
    }

    /** Begins a function. The line of the main function is 0. */
    OpenFunction openFunction(int line) {
        functions.add(new OpenFunction(line));
        return function();
    }

    void closeFunction(int mark) {
        closeBlock(mark);
        functions.removeLast();
    }

    /** Returns a mark for {@link #closeBlock} or {@link #closeFunction}. */
    int mark() {
        return inScope.size();
    }

    /** Takes the variables since a mark out of scope. */
    void closeBlock(int mark) {
        while (inScope.size() > mark) {
            Variable variable = inScope.removeLast();
            variable.name.variable = variable.hidden;
            function().locals--;
        }
    }

    /** Makes a variable, which is in scope once it is {@linkplain #activate activated}. */
    Variable declare(Symbol name) {
        countLocals(1);
        lexer.compilation.hold(VARIABLE_BYTES);
        return new Variable(name, functions.size() - 1);
    }

    /** Declares {@code self} or {@code arg}, which the source does not spell. */
    Variable declareImplicit(String name) {
        return declare(lexer.symbols.intern(name.getBytes(ISO_8859_1), 0, name.length()));
    }

    /** Counts so many more of the function's variables, or fewer, against their limit. */
    void countLocals(int more) {
        function().locals += more;
        if (function().locals > MAX_LOCALS) {
            throw overLimit(function(), MAX_LOCALS, "local variables");
        }
    }

    void activate(List<Variable> variables) {
        for (Variable variable : variables) {
            variable.hidden = variable.name.variable;
            variable.name.variable = variable;
            inScope.add(variable);
        }
    }

    /** Returns what a name means here, and has every function on the way capture it. */
    Expression resolve(Symbol name) {
        Variable variable = name.variable;
        if (variable == null) {
            return new GlobalName(name.global(), lexer.previousLine());
        }
        variable.isUsed = true;
        if (variable.functionDepth < functions.size() - 1
                && !function().captured.contains(variable)) {
            variable.isCaptured = true;
            for (OpenFunction function :
                    functions.subList(variable.functionDepth + 1, functions.size())) {
                capture(function, variable);
            }
        }
        return new LocalName(variable);
    }

    private void capture(OpenFunction function, Variable variable) {
        if (!function.captured.contains(variable)) {
            if (function.captured.size() == MAX_UPVALUES) {
                throw overLimit(function, MAX_UPVALUES, "upvalues");
            }
            lexer.compilation.keep(2 * Integer.BYTES);
            function.captured.add(variable);
        }
    }

    private LuaError overLimit(OpenFunction function, int limit, String what) {
        String who = function.line == 0 ? "main function" : "function at line " + function.line;
        return lexer.compilation.error(lexer.line, who + " has more than " + limit + " " + what);
    }
}
