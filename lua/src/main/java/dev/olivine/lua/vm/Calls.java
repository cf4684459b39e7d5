package dev.olivine.lua.vm;

import static dev.olivine.lua.vm.LuaFrame.OPEN;

import dev.olivine.lua.value.LuaError;

import org.jspecify.annotations.Nullable;

import java.util.Objects;

/**
 * How functions are called and how they return. A caller takes its {@link LuaFrame#callee}, which
 * knows where the results go, and makes the arguments that frame's values. No census may run until
 * the callee has become the innermost frame.
 */
final class Calls {
    /** The most values in one list. Only a script that keeps passing on its varargs gets there. */
    private static final int MAX_VALUES = 1 << 20;

    /** A list up to this long is too little work and memory to count by itself. */
    private static final int MAX_SHORT_LIST = 32;

    private Calls() {}

    /**
     * Makes a call for an instruction, and returns whether it has ended. It has not if it yields,
     * or if the Java stack is too deep to run a Lua function right here. Whoever runs the caller's
     * frame then goes on with the innermost one.
     */
    static boolean fromLua(LuaFrame caller, LuaFrame callee, Operand source) {
        LuaFunction function = resolve(callee, source.value(caller), source);
        if (!(function instanceof Closure closure)) {
            return runJava(caller, callee, (JavaFunction) function);
        }
        caller.top = 0;
        beginLua(callee, closure);
        JavaStack stack = caller.lua.javaStack;
        if (!stack.tryEnter()) {
            return false;
        }
        boolean hasReturned = Interpreter.runCall(caller, callee, closure);
        stack.leave();
        return hasReturned;
    }

    /**
     * Returns the function that a call of a value runs. That of any other value is its {@code
     * __call}, which gets the value as its first argument.
     *
     * @param source where the value came from, for an error message
     */
    static LuaFunction resolve(LuaFrame callee, @Nullable Object value, @Nullable Operand source) {
        if (value instanceof LuaFunction function) {
            return function;
        } else if (Metamethods.find(callee.lua, value, Metamethods.CALL)
                instanceof LuaFunction handler) {
            callee.insert(1, value);
            return handler;
        }
        throw ErrorMessages.wrongType("call", value, source);
    }

    static void beginLua(LuaFrame callee, Closure closure) {
        enter(callee, closure);
        callee.becomeInnermost();
    }

    /** Makes a frame that of a Lua function, whose arguments are the frame's values. */
    @SuppressWarnings("ReferenceEquality")
    static void enter(LuaFrame frame, Closure closure) {
        Prototype prototype = closure.prototype;
        int parameters = prototype.parameters();
        int count = frame.top;
        if (prototype.hasVarargs() && count > parameters) {
            frame.varargs = box(frame, parameters, count - parameters);
        } else if (frame.varargs.length > 0) {
            frame.varargs = LuaFrame.NO_VALUES;
        }
        frame.ensureCapacity(prototype.registers());
        for (int missing = count; missing < parameters; missing++) {
            frame.storeObject(missing, null);
        }
        if (frame.closure != closure) {
            frame.closure = closure; // Storing a reference costs a barrier of the collector.
        }
        frame.pc = 0;
        frame.top = 0;
    }

    /** Runs a Java function. Returns false if it has yielded, and so is still the innermost. */
    static boolean runJava(LuaFrame caller, LuaFrame callee, JavaFunction java) {
        beginJava(callee);
        int results = java.body.call(callee);
        if (caller.closure != null) {
            caller.top = 0;
        }
        if (results == Coroutine.YIELDED) {
            return false;
        }
        finish(callee, callee.top - results, results);
        return true;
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
        int count = caller.top - function - 1;
        countList(caller, count);
        LuaFrame callee = caller.callee(function, OPEN);
        callee.append(caller, function + 1, count);
        LuaFunction called = resolve(callee, caller.load(function), null);
        if (called instanceof Closure closure) {
            beginLua(callee, closure);
            Interpreter.runCall(caller, callee, closure);
        } else {
            runJava(caller, callee, (JavaFunction) called);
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
        callee.append(caller, result, 2);
        beginLua(callee, closure);
        Interpreter.runCall(caller, callee, closure);
        caller.top = result;
        leaveToJava(caller);
        return caller.isTrue(result);
    }

    /** Runs a loop's generator, with the two registers after it as its arguments. */
    static void generate(JavaFunction java, LuaFrame caller, int function, int first, int wanted) {
        caller.coroutine.waitingJavaCalls++;
        LuaFrame callee = caller.callee(first, wanted);
        callee.append(caller, function + 1, 2);
        runJava(caller, callee, java);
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
        beginJava(bridge);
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

    private static void beginJava(LuaFrame frame) {
        if (frame.closure != null) {
            frame.closure = null;
            frame.varargs = LuaFrame.NO_VALUES;
        }
        frame.becomeInnermost();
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
