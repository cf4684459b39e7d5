package dev.olivine.lua.vm;

import static dev.olivine.lua.vm.LuaFrame.OPEN;

import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;

/**
 * The instructions that call and return. A count of values may be {@link LuaFrame#OPEN}. Those that
 * jump do so to {@link Prototype#LEAVE}.
 */
public final class CallInstructions {
    private CallInstructions() {}

    /**
     * Calls the function in a register. While the Java stack is shallow, it runs the callee to its
     * end right here. Otherwise it leaves, and whoever runs this frame goes on with the callee's.
     */
    public record CallFunction(Operand function, int arguments, int results)
            implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            int register = function.register();
            int count = arguments == OPEN ? frame.top - register - 1 : arguments;
            if (!(function.object(frame) instanceof Closure closure)) {
                return !Calls.begin(frame, register, count, results, function);
            }
            LuaFrame callee = Calls.beginLua(closure, frame, register, count, results);
            JavaStack stack = frame.lua.javaStack;
            if (!stack.tryEnter()) {
                return true;
            }
            boolean hasReturned = Interpreter.runCall(frame, callee, closure);
            stack.leave();
            return !hasReturned;
        }
    }

    /** Gives this frame to a Lua function. Any other is called, and a {@link Return} follows. */
    public record TailCall(Operand function, int arguments) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            int register = function.register();
            int count = arguments == OPEN ? frame.top - register - 1 : arguments;
            if (!(frame.load(register) instanceof LuaFunction)) {
                Calls.insertCallHandler(frame, register, count++, function);
            }
            if (frame.load(register) instanceof Closure closure) {
                Calls.enter(frame, closure, frame, register + 1, count);
                frame.tailCalls += frame.tailCalls < Integer.MAX_VALUE ? 1 : 0;
                return true;
            }
            return !Calls.begin(frame, register, count, OPEN, function);
        }
    }

    public record Return(int first, int count) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            Calls.finish(frame, first, count == OPEN ? frame.top - first : count);
            return true;
        }
    }

    /** The expression {@code ...}. */
    public record GetVarargs(int first, int count) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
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
            return false;
        }
    }

    /** Makes the table {@code arg}, which is how a function read its varargs in Lua 5.0. */
    public record PackVarargs(int target) implements Instruction {
        private static final LuaString COUNT = LuaString.of("n");

        @Override
        public boolean execute(LuaFrame frame) {
            LuaTable table = new LuaTable(frame.meter, frame.varargs.length, 1);
            for (int i = 0; i < frame.varargs.length; i++) {
                table.set(i + 1, frame.varargs[i]);
            }
            table.set(COUNT, (double) frame.varargs.length);
            frame.storeObject(target, table);
            return false;
        }
    }
}
