package dev.olivine.lua.vm;

import static dev.olivine.lua.vm.LuaFrame.OPEN;

import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.Values;

import org.jspecify.annotations.Nullable;

import java.util.Objects;

/**
 * How functions are called and how they return. The function is in a register of the caller, and
 * its arguments follow. The results replace them.
 */
final class Calls {
    /** The most values in one list. Only a script that keeps passing on its varargs gets there. */
    private static final int MAX_VALUES = 1 << 20;

    /** A list up to this long is too little work and memory to count by itself. */
    private static final int MAX_SHORT_LIST = 32;

    private Calls() {}

    /**
     * Starts a call. Returns true if it has ended already, as that of a Java function has unless it
     * yields. Otherwise the callee's frame is now the innermost.
     *
     * @param source where the function came from, for an error message
     */
    static boolean begin(
            LuaFrame caller, int function, int count, int wanted, @Nullable Operand source) {
        Object target = caller.object(function);
        if (target instanceof JavaFunction java) {
            return runJava(java, caller.callee(function, wanted), caller, function + 1, count);
        } else if (target instanceof Closure closure) {
            beginLua(closure, caller, function, count, wanted);
            return false;
        }
        insertCallHandler(caller, function, count, source);
        return begin(caller, function, count + 1, wanted, source);
    }

    /** Starts the call of a Lua function, and returns its frame. */
    static LuaFrame beginLua(
            Closure closure, LuaFrame caller, int function, int count, int wanted) {
        LuaFrame callee = caller.callee(function, wanted);
        enter(callee, closure, caller, function + 1, count);
        caller.top = 0;
        callee.becomeInnermost();
        return callee;
    }

    /** Makes a frame that of a Lua function. The arguments may be in the frame itself. */
    @SuppressWarnings("ReferenceEquality")
    static void enter(LuaFrame frame, Closure closure, LuaFrame source, int first, int count) {
        Prototype prototype = closure.prototype;
        int parameters = prototype.parameters();
        if (prototype.hasVarargs() && count > parameters) {
            frame.varargs = box(source, first + parameters, count - parameters);
        } else if (frame.varargs.length > 0) {
            frame.varargs = LuaFrame.NO_VALUES;
        }
        frame.ensureCapacity(prototype.registers());
        frame.copyAdjusted(0, parameters, source, first, count);
        if (frame.closure != closure) {
            frame.closure = closure; // Storing a reference costs a barrier of the collector.
        }
        frame.pc = 0;
        frame.top = 0;
    }

    /** Hands a frame's results to its caller, which becomes the innermost frame. */
    static void finish(LuaFrame frame, int first, int count) {
        LuaFrame caller = Objects.requireNonNull(frame.caller());
        int wanted = frame.wantedResults;
        if (wanted == 1 && count > 0) {
            caller.copy(frame.resultRegister, frame, first);
        } else if (wanted == OPEN) {
            openList(caller, frame.resultRegister, count);
            caller.copyAll(frame.resultRegister, frame, first, count);
        } else {
            caller.copyAdjusted(frame.resultRegister, wanted, frame, first, count);
        }
        caller.becomeInnermost();
        if (wanted == OPEN) {
            countList(caller, count);
        }
    }

    /** Makes room for a list whose length is known only now, and notes where it ends. */
    static void openList(LuaFrame frame, int first, int count) {
        if (count > MAX_VALUES) {
            throw LuaError.operation("stack overflow");
        }
        frame.ensureCapacity(first + count);
        frame.top = first + count;
    }

    /** Counts a list that the innermost frame has been given, and the registers that it took. */
    static void countList(LuaFrame frame, int count) {
        if (count > MAX_SHORT_LIST) {
            frame.meter.checkpoint(count);
        }
    }

    /**
     * Runs a call to its end, with all the values after the function as its arguments. They stay
     * among the caller's values meanwhile, since its Java variables may keep them in the heap.
     */
    static void fromJava(LuaFrame caller, int function) {
        enterFromJava(caller);
        int end = caller.top;
        int count = end - function - 1;
        countList(caller, count);
        if (caller.object(function) instanceof Closure closure) {
            LuaFrame callee = beginLua(closure, caller, function, count, OPEN);
            caller.top = end;
            Interpreter.runCall(caller, callee, closure);
        } else if (!begin(caller, function, count, OPEN, null)) {
            caller.top = end + 1; // A handler for __call has gone in front.
            Interpreter.runUntil(caller);
        }
        leaveToJava(caller);
    }

    /** Like {@link #fromJava}, for a comparator, which has two arguments and one result. */
    static boolean test(
            LuaFrame caller, Closure closure, @Nullable Object left, @Nullable Object right) {
        enterFromJava(caller);
        int result = caller.top;
        caller.push(left);
        caller.push(right);
        LuaFrame callee = caller.callee(result, 1);
        enter(callee, closure, caller, result, 2);
        callee.becomeInnermost();
        Interpreter.runCall(caller, callee, closure);
        caller.top = result;
        leaveToJava(caller);
        return Values.isTrue(caller.load(result));
    }

    /** Runs a loop's generator, with the two registers after it as its arguments. */
    static void generate(JavaFunction java, LuaFrame caller, int function, int first, int wanted) {
        caller.coroutine.waitingJavaCalls++;
        runJava(java, caller.callee(first, wanted), caller, function + 1, 2);
        caller.coroutine.waitingJavaCalls--;
    }

    /** Like {@link #fromJava}, but returns false after an error, whose value is the one result. */
    static boolean protectedFromJava(LuaFrame caller, int function) {
        Coroutine coroutine = caller.coroutine;
        JavaStack.Mark mark = caller.lua.javaStack.mark();
        int waiting = coroutine.waitingJavaCalls;
        try {
            fromJava(caller, function);
            return true;
        } catch (LuaError | StackOverflowError error) {
            caller.lua.errorLine = ErrorMessages.innermostLine(coroutine.innermost());
            caller.top = function;
            caller.push(ErrorMessages.valueOf(error, coroutine.innermost()));
            caller.becomeInnermost();
            coroutine.waitingJavaCalls = waiting;
            caller.lua.javaStack.reset(mark);
            return false;
        } catch (RuntimeException stop) {
            caller.lua.errorLine = ErrorMessages.innermostLine(coroutine.innermost());
            throw stop;
        }
    }

    /**
     * Returns an empty frame from which an instruction can call a metamethod or an iterator. The
     * caller must {@link #leaveBridge} afterwards.
     */
    static LuaFrame enterBridge(LuaFrame caller) {
        LuaFrame bridge = caller.callee(0, 0);
        prepareForJava(bridge, 0);
        bridge.isBridge = true;
        return bridge;
    }

    static void leaveBridge(LuaFrame caller) {
        caller.becomeInnermost();
    }

    private static void enterFromJava(LuaFrame caller) {
        caller.lua.javaStack.enterCall();
        caller.meter.spend(1);
        caller.coroutine.waitingJavaCalls++;
    }

    private static void leaveToJava(LuaFrame caller) {
        caller.coroutine.waitingJavaCalls--;
        caller.lua.javaStack.leaveCall();
    }

    private static boolean runJava(
            JavaFunction java, LuaFrame frame, LuaFrame caller, int first, int count) {
        prepareForJava(frame, count);
        frame.copyAll(0, caller, first, count);
        int results = java.body.call(frame);
        if (caller.closure != null) {
            caller.top = 0;
        }
        if (results == Coroutine.YIELDED) {
            return false;
        }
        finish(frame, frame.top - results, results);
        return true;
    }

    private static void prepareForJava(LuaFrame frame, int count) {
        frame.ensureCapacity(count);
        frame.closure = null;
        frame.top = count;
        if (frame.varargs.length > 0) {
            frame.varargs = LuaFrame.NO_VALUES;
        }
        frame.becomeInnermost();
    }

    /** Puts a value's {@code __call} in its place, with the value as the first argument. */
    static void insertCallHandler(
            LuaFrame frame, int function, int count, @Nullable Operand source) {
        Object target = frame.load(function);
        if (!(Metamethods.find(frame.lua, target, Metamethods.CALL)
                instanceof LuaFunction handler)) {
            throw ErrorMessages.wrongType("call", target, source);
        }
        openList(frame, function, count + 2);
        for (int register = function + count; register >= function; register--) {
            frame.copy(register + 1, frame, register);
        }
        frame.storeObject(function, handler);
    }

    private static @Nullable Object[] box(LuaFrame source, int first, int count) {
        source.meter.chargeLater(2L * Registers.REGISTER_BYTES * count);
        @Nullable Object[] values = new Object[count];
        for (int i = 0; i < count; i++) {
            values[i] = source.load(first + i);
        }
        return values;
    }
}
