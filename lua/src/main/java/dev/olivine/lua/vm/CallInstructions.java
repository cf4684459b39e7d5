package dev.olivine.lua.vm;

import static dev.olivine.lua.vm.LuaFrame.OPEN;

import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.Numerals;

/**
 * The instructions that call and return. A count of values may be {@link LuaFrame#OPEN}. Those that
 * jump do so to {@link Prototype#LEAVE}.
 */
public final class CallInstructions {
    private CallInstructions() {}

    /**
     * Where a call's arguments are. Few calls have more than four, and those go from their
     * variables and constants straight to the callee's frame. They are fields and not an array,
     * whose elements the JVM would not take for constants.
     *
     * @param operands how many of the four are used
     * @param rest the register from which any other arguments follow each other
     */
    public record ArgumentList(
            int operands,
            Operand first,
            Operand second,
            Operand third,
            Operand fourth,
            int rest,
            int restCount) {
        public static final int MAX_OPERANDS = 4;

        /** Makes the arguments the values of the callee's frame. */
        void copy(LuaFrame frame, LuaFrame callee) {
            if (operands > 0) {
                first.copy(frame, callee, 0);
            }
            if (operands > 1) {
                second.copy(frame, callee, 1);
            }
            if (operands > 2) {
                third.copy(frame, callee, 2);
            }
            if (operands > 3) {
                fourth.copy(frame, callee, 3);
            }
            callee.top = operands;
            if (restCount != 0) {
                callee.append(frame, rest, restCount == OPEN ? frame.top - rest : restCount);
            }
        }
    }

    /**
     * Calls a function, whose results go to the registers from {@code target} on. The plain case is
     * a function of one number, such as {@code math.floor}, which needs no frame.
     */
    public record CallFunction(Operand function, ArgumentList arguments, int target, int results)
            implements Instruction.Guarded {
        @Override
        public int execute(LuaFrame frame) {
            if (results != 1
                    || arguments.operands != 1
                    || arguments.restCount != 0
                    || !(function.object(frame) instanceof JavaFunction java)
                    || java.onNumber == null) {
                return NOT_PLAIN;
            }
            double x =
                    arguments.first.object(frame) instanceof LuaString text
                            ? Numerals.parseInteger(text.bytes(), 0, text.length())
                            : arguments.first.number(frame);
            double y = java.onNumber.applyAsDouble(x);
            if (Double.isNaN(y)) {
                return NOT_PLAIN;
            }
            frame.numbers[target] = y;
            return NEXT;
        }

        @Override
        public int executeInFull(LuaFrame frame) {
            LuaFrame callee = frame.callee(target, results);
            arguments.copy(frame, callee);
            return Instruction.jumpIf(!Calls.fromLua(frame, callee, function));
        }
    }

    /** Gives this frame to a Lua function. Any other is called, and a {@link Return} follows. */
    public record TailCall(Operand function, ArgumentList arguments, int target)
            implements Instruction {
        @Override
        public int execute(LuaFrame frame) {
            // Copying the arguments to their places at once could overwrite those that follow.
            LuaFrame callee = frame.callee(target, OPEN);
            arguments.copy(frame, callee);
            LuaFunction called = Calls.resolve(callee, function.value(frame), function);
            if (called instanceof Closure closure) {
                frame.top = 0;
                frame.append(callee, 0, callee.top);
                Calls.enter(frame, closure);
                frame.tailCalls += frame.tailCalls < Integer.MAX_VALUE ? 1 : 0;
                return JUMP;
            }
            return Instruction.jumpIf(!Calls.runJava(frame, callee, (JavaFunction) called));
        }
    }

    public record Return(int first, int count) implements Instruction {
        @Override
        public int execute(LuaFrame frame) {
            Calls.finish(frame, first, count == OPEN ? frame.top - first : count);
            return JUMP;
        }
    }

    /** The expression {@code ...}. */
    public record GetVarargs(int first, int count) implements Instruction {
        @Override
        public int execute(LuaFrame frame) {
            int given = frame.varargs.length;
            if (count == OPEN) {
                Calls.openList(frame, first, given);
            }
            for (int i = 0; i < (count == OPEN ? given : count); i++) {
                frame.store(first + i, i < given ? frame.varargs[i] : null);
            }
            if (count == OPEN) {
                Calls.countList(frame, given);
            }
            return NEXT;
        }
    }

    /** Makes the table {@code arg}, which is how a function read its varargs in Lua 5.0. */
    public record PackVarargs(int target) implements Instruction {
        private static final LuaString COUNT = LuaString.of("n");

        @Override
        public int execute(LuaFrame frame) {
            LuaTable table = new LuaTable(frame.meter, frame.varargs.length, 1);
            for (int i = 0; i < frame.varargs.length; i++) {
                table.set(i + 1, frame.varargs[i]);
            }
            table.set(COUNT, (double) frame.varargs.length);
            frame.storeObject(target, table);
            return NEXT;
        }
    }
}
