package dev.olivine.lua.compiler;

import static dev.olivine.lua.vm.LuaFrame.OPEN;

import dev.olivine.lua.compiler.CodeBuilder.JumpTarget;
import dev.olivine.lua.compiler.Expression.Binary;
import dev.olivine.lua.compiler.Expression.Chained;
import dev.olivine.lua.compiler.Expression.Concat;
import dev.olivine.lua.compiler.Expression.FunctionLiteral;
import dev.olivine.lua.compiler.Expression.GlobalName;
import dev.olivine.lua.compiler.Expression.Indexing;
import dev.olivine.lua.compiler.Expression.Invocation;
import dev.olivine.lua.compiler.Expression.Literal;
import dev.olivine.lua.compiler.Expression.LocalName;
import dev.olivine.lua.compiler.Expression.Logical;
import dev.olivine.lua.compiler.Expression.Parenthesized;
import dev.olivine.lua.compiler.Expression.TableLiteral;
import dev.olivine.lua.compiler.Expression.Unary;
import dev.olivine.lua.compiler.Expression.Varargs;
import dev.olivine.lua.value.FieldLookup;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.vm.Arithmetic.Add;
import dev.olivine.lua.vm.Arithmetic.Divide;
import dev.olivine.lua.vm.Arithmetic.Modulo;
import dev.olivine.lua.vm.Arithmetic.Multiply;
import dev.olivine.lua.vm.Arithmetic.Negate;
import dev.olivine.lua.vm.Arithmetic.Power;
import dev.olivine.lua.vm.Arithmetic.Subtract;
import dev.olivine.lua.vm.CallInstructions.GetVarargs;
import dev.olivine.lua.vm.Concatenation;
import dev.olivine.lua.vm.Instruction;
import dev.olivine.lua.vm.Operand;
import dev.olivine.lua.vm.TableInstructions.GetField;
import dev.olivine.lua.vm.TableInstructions.GetGlobalField;
import dev.olivine.lua.vm.TableInstructions.GetGlobalItem;
import dev.olivine.lua.vm.TableInstructions.GetIndexed;
import dev.olivine.lua.vm.TableInstructions.Length;
import dev.olivine.lua.vm.VariableInstructions.GetGlobal;
import dev.olivine.lua.vm.VariableInstructions.Move;
import dev.olivine.lua.vm.VariableInstructions.NewClosure;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/**
 * Generates the code of one function's expressions.
 *
 * <p>An expression is computed in a <em>scratch</em> register, which is the topmost reserved one,
 * and in those above it. Only its last instruction writes the <em>target</em>. So the target may be
 * a variable that the expression itself reads.
 */
final class ExpressionGenerator {
    final CodeBuilder code;
    final VariablePlaces variables;

    private final ConditionGenerator conditions;

    /** The links of the chains that are being generated, each chain's innermost last. */
    private final List<Chained> links = new ArrayList<>();

    ExpressionGenerator(CodeBuilder code, VariablePlaces variables) {
        this.code = code;
        this.variables = variables;
        this.conditions = new ConditionGenerator(this);
    }

    ConditionGenerator conditions() {
        return conditions;
    }

    /** Computes one value into a newly reserved register, and returns that. */
    int push(Expression expression) {
        int register = code.reserveScratch();
        compute(expression, register, register);
        return register;
    }

    /** Pushes a list, and returns how many values it has, or OPEN if only its last one knows. */
    int pushAll(List<Expression> list) {
        for (int i = 0; i < list.size(); i++) {
            if (i == list.size() - 1 && list.get(i).isOpen()) {
                pushResults(list.get(i), OPEN);
                return OPEN;
            }
            push(list.get(i));
        }
        return list.size();
    }

    /** Pushes exactly so many values of a list, which is cut short or filled with nil. */
    void pushAdjusted(List<Expression> list, int wanted) {
        int end = code.top() + wanted;
        for (int i = 0; i < list.size(); i++) {
            if (i == list.size() - 1 && list.get(i).isOpen()) {
                pushResults(list.get(i), Math.max(0, wanted - i));
            } else {
                push(list.get(i));
            }
        }
        while (code.top() < end) {
            push(new Literal(null));
        }
        code.release(end);
    }

    /** Pushes so many results of a call or of "...". An OPEN list reserves no registers. */
    void pushResults(Expression open, int wanted) {
        int first = code.reserveScratch();
        if (open instanceof Invocation call) {
            new CallGenerator(this, call, operandIn(call.head(), first), first).call(first, wanted);
        } else {
            code.add(new GetVarargs(first, wanted));
        }
        code.release(first);
        code.reserve(Math.max(0, wanted));
    }

    void tailCall(Invocation call) {
        int first = code.reserveScratch();
        new CallGenerator(this, call, operandIn(call.head(), first), first).tailCall();
    }

    /** Computes a value into a variable's register. */
    void assign(Expression expression, int target) {
        int scratch = code.reserveScratch();
        compute(expression, scratch, target);
        code.release(scratch);
    }

    /** Returns an expression as an operand. Unless it is one already, a register is reserved. */
    Operand operand(Expression expression) {
        Operand direct = direct(expression);
        return direct != null ? direct : variables.describe(expression, push(expression));
    }

    /**
     * Like {@link #operand}, but returns null for a variable of this function that is in a cell.
     * Lua 5.1 reads such an operand after the later ones, whose calls may assign to it.
     */
    @Nullable Operand operandUnlessLate(Expression expression) {
        return isLate(expression) ? null : operand(expression);
    }

    Operand orLate(@Nullable Operand early, Expression expression) {
        return early != null ? early : operand(expression);
    }

    /** Computes an expression into its scratch register, and leaves only that one reserved. */
    void compute(Expression expression, int scratch, int target) {
        switch (expression) {
            case Chained chain -> computeChain(chain, scratch, target);
            case Literal literal -> code.add(new Move(target, Operand.constant(literal.value())));
            case LocalName local -> variables.read(local.variable(), target);
            case GlobalName global ->
                    code.add(new GetGlobal(target, global.lookup()), global.line());
            case Parenthesized parenthesized -> compute(parenthesized.inner(), scratch, target);
            case Concat concat -> concatenate(concat, scratch, target);
            case Unary unary -> computeUnary(unary, scratch, target);
            case FunctionLiteral function -> closure(function, target);
            case Varargs() -> code.add(new GetVarargs(target, 1));
            case Logical logical -> {
                conditions.computeLogical(logical, scratch);
                move(scratch, target);
            }
            case TableLiteral table -> {
                new TableGenerator(this, scratch).generate(table);
                move(scratch, target);
            }
        }
        code.release(scratch + 1);
    }

    /** Returns the operand of a constant or of a variable in a register, and otherwise null. */
    @Nullable Operand direct(Expression expression) {
        if (expression instanceof Literal literal) {
            return Operand.constant(literal.value());
        } else if (expression instanceof LocalName local
                && variables.isInRegister(local.variable())) {
            return variables.operandOf(local);
        }
        return expression instanceof Parenthesized(Expression inner) ? direct(inner) : null;
    }

    private boolean isLate(Expression expression) {
        if (expression instanceof LocalName(Variable variable)) {
            return variable.needsCell() && variables.isOwn(variable);
        }
        return expression instanceof Parenthesized(Expression inner) && isLate(inner);
    }

    /** Like {@link #operand}, with a register that is reserved already. */
    private Operand operandIn(Expression expression, int scratch) {
        Operand direct = direct(expression);
        if (direct != null) {
            return direct;
        }
        compute(expression, scratch, scratch);
        return variables.describe(expression, scratch);
    }

    /** Uses the scratch register, unless the first operand is in it. */
    private Operand secondOperand(Expression expression, @Nullable Operand first, int scratch) {
        boolean isTaken = first != null && first.register() == scratch;
        return isTaken ? operand(expression) : operandIn(expression, scratch);
    }

    private void computeChain(Chained outermost, int scratch, int target) {
        int outerLinks = links.size();
        Expression head = outermost;
        for (; head instanceof Chained link; head = link.head()) {
            links.add(link);
        }
        boolean hasTwoOperands =
                links.getLast() instanceof Binary || links.getLast() instanceof Indexing;
        Operand value = hasTwoOperands && isLate(head) ? null : operandIn(head, scratch);
        while (links.size() > outerLinks + 1) {
            Chained link = links.removeLast();
            computeLink(link, value, scratch, scratch);
            code.release(scratch + 1);
            value = variables.describe(link, scratch);
        }
        computeLink(links.removeLast(), value, scratch, target);
    }

    /** Generates one link of a chain, given its head's value unless that is to be read late. */
    private void computeLink(Chained link, @Nullable Operand early, int scratch, int target) {
        if (link instanceof Indexing indexing) {
            Operand key = secondOperand(indexing.key(), early, scratch);
            Operand table = orLate(early, link.head());
            addRead(indexing, table, key, target);
        } else if (link instanceof Invocation call) {
            new CallGenerator(this, call, orLate(early, link.head()), scratch).call(target, 1);
        } else if (link instanceof Binary binary) {
            Operand right = secondOperand(binary.right(), early, scratch);
            computeBinary(binary, orLate(early, link.head()), right, target);
        }
    }

    /** The read of a global and that of its entry become one instruction, if nothing is between. */
    private void addRead(Indexing indexing, Operand table, Operand key, int target) {
        GetGlobal global =
                indexing.head() instanceof GlobalName name
                                && name.line() == indexing.line()
                                && key.register() < table.register()
                        ? (GetGlobal) code.removeLast()
                        : null;
        if (key.constant() instanceof LuaString name) {
            GetField field = new GetField(target, table, new FieldLookup(name));
            code.add(global == null ? field : new GetGlobalField(global, field), indexing.line());
        } else {
            GetIndexed item = new GetIndexed(target, table, key);
            code.add(global == null ? item : new GetGlobalItem(global, item), indexing.line());
        }
    }

    private void computeBinary(Binary binary, Operand left, Operand right, int target) {
        if (binary.operator().isComparison()) {
            JumpTarget ifFalse = new JumpTarget();
            conditions.compare(binary, left, right, false, ifFalse);
            conditions.storeOutcome(ifFalse, target);
            return;
        }
        Instruction calculation =
                switch (binary.operator()) {
                    case PLUS -> new Add(target, left, right);
                    case MINUS -> new Subtract(target, left, right);
                    case STAR -> new Multiply(target, left, right);
                    case SLASH -> new Divide(target, left, right);
                    case PERCENT -> new Modulo(target, left, right);
                    default -> new Power(target, left, right);
                };
        code.add(calculation, binary.line());
    }

    private void computeUnary(Unary unary, int scratch, int target) {
        if (unary.operator() == TokenType.NOT) {
            JumpTarget ifFalse = new JumpTarget();
            conditions.branch(unary, false, ifFalse);
            conditions.storeOutcome(ifFalse, target);
            return;
        }
        Operand operand = operandIn(unary.operand(), scratch);
        code.add(
                unary.operator() == TokenType.HASH
                        ? new Length(target, operand)
                        : new Negate(target, operand, operand),
                unary.line());
    }

    private void concatenate(Concat concat, int scratch, int target) {
        Operand[] parts = new Operand[concat.parts().size()];
        code.compilation.keep((long) Operand.BYTES * parts.length);
        Operand inScratch = null;
        for (int i = 0; i < parts.length; i++) {
            parts[i] = secondOperand(concat.parts().get(i), inScratch, scratch);
            inScratch = parts[i].register() == scratch ? parts[i] : inScratch;
        }
        code.add(new Concatenation(target, parts), concat.line());
    }

    private void closure(FunctionLiteral function, int target) {
        int[] places = new int[function.captured().size()];
        for (int i = 0; i < places.length; i++) {
            places[i] = variables.placeOf(function.captured().get(i));
        }
        code.add(
                new NewClosure(
                        target, StatementGenerator.generate(code.compilation, function), places));
    }

    private void move(int source, int target) {
        if (source != target) {
            code.add(new Move(target, Operand.register(source)));
        }
    }
}
