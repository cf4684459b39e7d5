package dev.olivine.lua.compiler;

import static dev.olivine.lua.vm.LoopInstructions.HIDDEN_REGISTERS;
import static dev.olivine.lua.vm.LuaFrame.OPEN;

import dev.olivine.lua.compiler.CodeBuilder.JumpTarget;
import dev.olivine.lua.compiler.Expression.FunctionLiteral;
import dev.olivine.lua.compiler.Expression.GlobalName;
import dev.olivine.lua.compiler.Expression.Indexing;
import dev.olivine.lua.compiler.Expression.Invocation;
import dev.olivine.lua.compiler.Expression.Literal;
import dev.olivine.lua.compiler.Expression.LocalName;
import dev.olivine.lua.compiler.Statement.Assignment;
import dev.olivine.lua.compiler.Statement.BreakStatement;
import dev.olivine.lua.compiler.Statement.CallStatement;
import dev.olivine.lua.compiler.Statement.Clause;
import dev.olivine.lua.compiler.Statement.DoBlock;
import dev.olivine.lua.compiler.Statement.ForLoop;
import dev.olivine.lua.compiler.Statement.IfStatement;
import dev.olivine.lua.compiler.Statement.LocalDeclaration;
import dev.olivine.lua.compiler.Statement.LocalFunction;
import dev.olivine.lua.compiler.Statement.Loop;
import dev.olivine.lua.compiler.Statement.RepeatLoop;
import dev.olivine.lua.compiler.Statement.ReturnStatement;
import dev.olivine.lua.compiler.Statement.WhileLoop;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.vm.CallInstructions.PackVarargs;
import dev.olivine.lua.vm.CallInstructions.Return;
import dev.olivine.lua.vm.LoopInstructions.CountOn;
import dev.olivine.lua.vm.LoopInstructions.Iterate;
import dev.olivine.lua.vm.LoopInstructions.PrepareCount;
import dev.olivine.lua.vm.Operand;
import dev.olivine.lua.vm.Prototype;
import dev.olivine.lua.vm.Region;
import dev.olivine.lua.vm.TableInstructions;
import dev.olivine.lua.vm.VariableInstructions.Move;
import dev.olivine.lua.vm.VariableInstructions.SetGlobal;

import java.util.ArrayList;
import java.util.List;

/** Generates the code of one function. */
final class StatementGenerator {
    private static final LuaString GENERATOR = LuaString.of("(for generator)");

    private final CodeBuilder code;
    private final VariablePlaces variables;
    private final ExpressionGenerator expressions;
    private final ConditionGenerator conditions;

    /** The end of each loop that is open, innermost last. */
    private final List<JumpTarget> loopEnds = new ArrayList<>();

    private StatementGenerator(Compilation compilation, FunctionLiteral function) {
        code = new CodeBuilder(compilation, function.line());
        variables = new VariablePlaces(code, function.captured());
        expressions = new ExpressionGenerator(code, variables);
        conditions = expressions.conditions();
    }

    static Prototype generate(Compilation compilation, FunctionLiteral function) {
        return new StatementGenerator(compilation, function).function(function);
    }

    private Prototype function(FunctionLiteral function) {
        code.reserve(function.parameters().size());
        Region region = code.beginRegion();
        variables.bind(function.parameters(), 0);
        Variable packed = function.packedVarargs();
        boolean packs = packed != null && packed.isUsed && !function.usesVarargs();
        if (packed != null && packed.isUsed) {
            int register = code.reserve(1);
            code.add(
                    packs ? new PackVarargs(register) : new Move(register, Operand.constant(null)));
            variables.bind(List.of(packed), register);
        }
        statements(function.body());
        code.addLeaving(new Return(0, 0));
        code.endRegion(region);
        return code.build(function.parameters().size(), packs || function.usesVarargs());
    }

    private void block(List<Statement> body) {
        int top = code.top();
        statements(body);
        code.release(top);
    }

    /** Generates statements, and leaves their variables' registers reserved. */
    private void statements(List<Statement> body) {
        for (Statement statement : body) {
            int top = code.top();
            statement(statement);
            if (!(statement instanceof LocalDeclaration || statement instanceof LocalFunction)) {
                code.release(top);
            }
        }
    }

    private void statement(Statement statement) {
        switch (statement) {
            case CallStatement call -> expressions.pushResults(call.call(), 0);
            case LocalDeclaration declaration -> declare(declaration);
            case LocalFunction function -> localFunction(function.variable(), function.function());
            case Assignment assignment -> assign(assignment);
            case IfStatement choice -> choose(choice);
            case ReturnStatement exit -> returnValues(exit.values());
            case Loop loop -> loop(loop);
            case DoBlock block -> block(block.body());
            case BreakStatement() -> code.jump(loopEnds.getLast());
        }
    }

    private void declare(LocalDeclaration declaration) {
        int first = code.top();
        expressions.pushAdjusted(declaration.values(), declaration.variables().size());
        variables.bind(declaration.variables(), first);
    }

    private void localFunction(Variable variable, FunctionLiteral function) {
        variable.register = code.top();
        if (variable.needsCell()) {
            variables.bind(List.of(variable), expressions.push(new Literal(null)));
            variables.write(variable, expressions.operand(function));
            code.release(variable.register + 1);
        } else {
            expressions.push(function);
        }
    }

    private void assign(Assignment assignment) {
        Expression target = assignment.targets().getFirst();
        Expression value = assignment.values().getFirst();
        if (assignment.targets().size() > 1 || assignment.values().size() > 1) {
            assignSeveral(assignment);
        } else if (target instanceof LocalName(Variable variable)
                && variables.isInRegister(variable)) {
            expressions.assign(value, variable.register);
        } else if (target instanceof Indexing entry) {
            Operand table = expressions.operandUnlessLate(entry.head());
            Operand key = expressions.operandUnlessLate(entry.key());
            Operand operand = expressions.operand(value);
            code.add(
                    TableInstructions.assignment(
                            expressions.orLate(table, entry.head()),
                            expressions.orLate(key, entry.key()),
                            operand),
                    assignment.line());
        } else {
            assignName(target, expressions.operand(value), assignment.line());
        }
    }

    /**
     * Evaluates every table, key and value before it stores any, and then stores from the right.
     */
    private void assignSeveral(Assignment assignment) {
        List<Expression> targets = assignment.targets();
        for (Expression target : targets) {
            if (target instanceof Indexing entry) {
                expressions.push(entry.head());
                expressions.push(entry.key());
            }
        }
        int firstValue = code.top();
        expressions.pushAdjusted(assignment.values(), targets.size());
        int entryEnd = firstValue;
        for (int i = targets.size() - 1; i >= 0; i--) {
            Operand value = Operand.register(firstValue + i);
            if (targets.get(i) instanceof Indexing entry) {
                Operand key = Operand.register(--entryEnd);
                Operand table = variables.describe(entry.head(), --entryEnd);
                code.add(TableInstructions.assignment(table, key, value), assignment.line());
            } else {
                assignName(targets.get(i), value, assignment.line());
            }
        }
    }

    private void assignName(Expression target, Operand value, int line) {
        if (target instanceof LocalName local) {
            variables.write(local.variable(), value);
        } else if (target instanceof GlobalName global) {
            code.add(new SetGlobal(global.name(), value), line);
        }
    }

    private void choose(IfStatement choice) {
        JumpTarget end = new JumpTarget();
        int remaining = choice.clauses().size();
        for (Clause clause : choice.clauses()) {
            JumpTarget next = new JumpTarget();
            conditions.branch(clause.condition(), false, next);
            block(clause.body());
            if (--remaining > 0 || !choice.otherwise().isEmpty()) {
                code.jump(end);
            }
            code.place(next);
        }
        block(choice.otherwise());
        code.place(end);
    }

    private void returnValues(List<Expression> values) {
        int first = code.top();
        Expression only = values.size() == 1 ? values.getFirst() : null;
        if (only instanceof Invocation call) {
            expressions.tailCall(call);
            code.addLeaving(new Return(first, OPEN));
        } else if (only instanceof LocalName(Variable variable)
                && variables.isInRegister(variable)) {
            code.addLeaving(new Return(variable.register, 1));
        } else {
            code.addLeaving(new Return(first, expressions.pushAll(values)));
        }
    }

    /** Generates a loop, in which every turn starts at the loop's region. */
    private void loop(Loop statement) {
        JumpTarget start = new JumpTarget();
        JumpTarget step = new JumpTarget();
        JumpTarget end = new JumpTarget();
        int base = code.top();
        if (statement instanceof ForLoop loop) {
            prepare(loop, base);
            code.jump(step);
        }
        code.place(start);
        code.line = statement.line();
        Region region = code.beginRegion();
        loopEnds.add(end);
        if (statement instanceof WhileLoop loop) {
            conditions.branch(loop.condition(), false, end);
            block(loop.body());
            code.jump(start);
        } else if (statement instanceof RepeatLoop loop) {
            statements(loop.body());
            conditions.branch(loop.condition(), false, start);
        } else if (statement instanceof ForLoop loop) {
            variables.bind(loop.variables(), base + HIDDEN_REGISTERS);
            block(loop.body());
            code.place(step);
            code.line = loop.line();
            code.addJumping(
                    loop.isNumeric()
                            ? new CountOn(base)
                            : new Iterate(
                                    Operand.named(base, "local", GENERATOR),
                                    loop.variables().size()),
                    start);
        }
        loopEnds.removeLast();
        code.endRegion(region);
        code.place(end);
    }

    private void prepare(ForLoop loop, int base) {
        expressions.pushAdjusted(loop.values(), HIDDEN_REGISTERS);
        if (loop.isNumeric()) {
            code.add(new PrepareCount(base), loop.line());
        }
        code.reserve(loop.variables().size());
    }
}
