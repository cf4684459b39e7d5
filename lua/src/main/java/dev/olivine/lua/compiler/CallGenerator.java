package dev.olivine.lua.compiler;

import static dev.olivine.lua.vm.CallInstructions.ArgumentList.MAX_OPERANDS;

import dev.olivine.lua.compiler.Expression.Invocation;
import dev.olivine.lua.compiler.Expression.MethodLookup;
import dev.olivine.lua.vm.CallInstructions.ArgumentList;
import dev.olivine.lua.vm.CallInstructions.CallFunction;
import dev.olivine.lua.vm.CallInstructions.TailCall;
import dev.olivine.lua.vm.Operand;
import dev.olivine.lua.vm.TableInstructions.GetMethod;

import java.util.List;

/**
 * Generates one call. A variable in a register is read only as the call begins. No argument can
 * have changed it by then, since a variable that another function assigns to is in a cell.
 */
final class CallGenerator {
    private static final Operand UNUSED = Operand.constant(null);

    private final ExpressionGenerator expressions;
    private final CodeBuilder code;
    private final int scratch;
    private final Operand function;
    private final ArgumentList arguments;

    /** Generates what comes before the call itself, given the value of its head. */
    CallGenerator(ExpressionGenerator expressions, Invocation call, Operand head, int scratch) {
        this.expressions = expressions;
        this.code = expressions.code;
        this.scratch = scratch;
        if (head.register() != scratch) {
            code.release(scratch);
        }
        MethodLookup method = call.method();
        function = method == null ? head : lookUp(head, method);
        arguments = arguments(call, head);
        code.line = call.line();
    }

    void call(int target, int results) {
        code.addLeaving(new CallFunction(function, arguments, target, results));
    }

    /** Leaves the results of a Java function in the registers from the scratch register on. */
    void tailCall() {
        code.addLeaving(new TailCall(function, arguments, scratch));
    }

    private Operand lookUp(Operand object, MethodLookup method) {
        int register = code.reserveScratch();
        code.compilation.keep(2L * Operand.BYTES);
        code.add(new GetMethod(register, object, method.name()), method.line());
        return Operand.named(register, Operand.METHOD, method.name());
    }

    private ArgumentList arguments(Invocation call, Operand head) {
        Operand[] operands = {UNUSED, UNUSED, UNUSED, UNUSED};
        int count = 0;
        if (call.method() != null) {
            operands[count++] = head;
        }
        List<Expression> list = call.arguments();
        int closed = !list.isEmpty() && list.getLast().isOpen() ? list.size() - 1 : list.size();
        int next = 0;
        while (count < MAX_OPERANDS && next < closed) {
            Expression argument = list.get(next++);
            Operand direct = expressions.direct(argument);
            operands[count++] =
                    direct != null ? direct : Operand.register(expressions.push(argument));
        }
        code.compilation.keep((1L + count) * Operand.BYTES);
        int rest = code.top();
        int restCount =
                next == list.size() ? 0 : expressions.pushAll(list.subList(next, list.size()));
        return new ArgumentList(
                count, operands[0], operands[1], operands[2], operands[3], rest, restCount);
    }
}
