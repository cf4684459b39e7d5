package dev.olivine.lua.vm;

import dev.olivine.lua.value.Census;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.Values;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;

/**
 * One running function, in Lua or in Java, with its own registers.
 *
 * <p>All of a script's state is in its frames, which are on the heap. A frame keeps the frame of
 * its latest callee and uses it again, so a call allocates nothing.
 */
public final class LuaFrame extends LuaCall {
    /** As a count of arguments or results: all that there are, up to {@link #top}. */
    public static final int OPEN = -1;

    static final Object[] NO_VALUES = {};

    private static final int MAX_DEPTH = 20_000;
    private static final int OVERHEAD_BYTES = 256;

    final Lua lua;
    final Coroutine coroutine;
    private final @Nullable LuaFrame caller;
    private final int depth;
    private @Nullable LuaFrame callee;

    /** Null unless a Lua function runs here. */
    @Nullable Closure closure;

    /** The index of the instruction after the one that is running. */
    int pc;

    @Nullable Object[] varargs = NO_VALUES;

    /** The caller's register for the first result. */
    int resultRegister;

    /** How many results the caller takes, or {@link #OPEN}. */
    int wantedResults;

    /** How many functions have ended here in a tail call. Each is still a level for errors. */
    int tailCalls;

    /** Whether this frame only passes arguments to a metamethod, and so is no level for errors. */
    boolean isBridge;

    LuaFrame(Coroutine coroutine, @Nullable LuaFrame caller) {
        super(coroutine.lua.meter());
        this.lua = coroutine.lua;
        this.coroutine = coroutine;
        this.caller = caller;
        this.depth = caller == null ? 0 : caller.depth + 1;
    }

    @Override
    public boolean areResultsUsed() {
        return wantedResults != 0;
    }

    @Override
    public Lua lua() {
        return lua;
    }

    @Override
    public int invoke(int function) {
        Calls.fromJava(this, function - 1);
        return top - function + 1;
    }

    @Override
    public boolean test(LuaFunction function, @Nullable Object left, @Nullable Object right) {
        if (function instanceof Closure predicate) {
            return Calls.test(this, predicate, left, right);
        }
        push(function);
        push(left);
        push(right);
        return Values.isTrue(invokeForValue(top - 2));
    }

    @Override
    public boolean tryInvoke(int function) {
        return Calls.protectedFromJava(this, function - 1);
    }

    @Override
    public String position(int level) {
        meter.spend(Math.clamp(level, 0, depth));
        return ErrorMessages.position(this, level);
    }

    /** Returns the frame that called this one. A coroutine's first frame has none. */
    @Nullable LuaFrame caller() {
        return caller;
    }

    /** Returns the running Lua function. Only instructions, and so only such frames, ask. */
    @SuppressWarnings("NullAway")
    Closure closure() {
        return closure;
    }

    /** Returns an empty frame for a function that this one calls. It is not yet the innermost. */
    LuaFrame callee(int resultRegister, int wantedResults) {
        LuaFrame frame = callee != null ? callee : newCallee();
        frame.resultRegister = resultRegister;
        frame.wantedResults = wantedResults;
        frame.top = 0;
        frame.tailCalls = 0;
        frame.isBridge = false;
        return frame;
    }

    /** Ends the plain case of an instruction that looks a value up, and returns its outcome. */
    int storeIfFound(int target, @Nullable Object value) {
        if (value == null) {
            return Instruction.NOT_PLAIN;
        }
        store(target, value);
        return Instruction.NEXT;
    }

    void becomeInnermost() {
        coroutine.depth = depth;
    }

    boolean isInnermost() {
        return coroutine.depth == depth;
    }

    /** Lets go of the frames of earlier callees, and so of whatever their registers still hold. */
    void dropCallees() {
        callee = null;
    }

    /** Shows a census the live values, clears the others, and returns this frame's size. */
    long trace(Census census) {
        int live = top;
        if (closure != null && pc > 0) {
            live = Math.max(live, closure.prototype.liveRegisters()[pc - 1]);
        } else if (closure != null) {
            live = closure.prototype.parameters();
        }
        for (int register = 0; register < live; register++) {
            if (Double.isNaN(numbers[register])) {
                census.visit(objects[register]);
            } else {
                objects[register] = null;
            }
        }
        Arrays.fill(objects, live, objects.length, null);
        census.visit(closure);
        for (Object value : varargs) {
            census.visit(value);
        }
        return OVERHEAD_BYTES + (long) REGISTER_BYTES * (numbers.length + 2L * varargs.length);
    }

    private LuaFrame newCallee() {
        if (depth == MAX_DEPTH) {
            throw LuaError.operation("stack overflow");
        }
        meter.charge(OVERHEAD_BYTES);
        LuaFrame frame = new LuaFrame(coroutine, this);
        coroutine.remember(frame, depth + 1);
        callee = frame;
        return frame;
    }
}
