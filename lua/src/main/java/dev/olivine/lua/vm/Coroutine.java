package dev.olivine.lua.vm;

import dev.olivine.lua.value.Census;
import dev.olivine.lua.value.HeapObject;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaType;

import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;

/**
 * A stack of frames. A script's main function runs in one too.
 *
 * <p>A coroutine needs no Java thread. To yield, it leaves its frames as they are, and the Java
 * methods that ran them return. As in Lua 5.1, it cannot yield while a Java function such as {@code
 * pcall} waits for a result.
 */
public final class Coroutine extends HeapObject {
    /** What a Java function returns when it has suspended its coroutine. */
    static final int YIELDED = -1;

    /** A main coroutine counts its host as a waiting call, which is what keeps it from yielding. */
    static final int WAITING_HOST = 1;

    private static final int BYTES = 384;
    private static final int INITIAL_DEPTH = 8;

    /** Each prints as {@code coroutine.status} gives it. */
    public enum Progress {
        SUSPENDED,
        RUNNING,
        /** It has resumed another, and waits for that. */
        NORMAL,
        DEAD;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    final Lua lua;

    /** Holds the coroutine's function before it starts, and that function's results afterwards. */
    final LuaFrame base;

    /** The depth of the innermost frame. A number is cheaper to store than a reference. */
    int depth;

    /** The frames by depth, including those that wait to be used again. */
    private LuaFrame[] frames = new LuaFrame[INITIAL_DEPTH];

    Progress progress;

    /** How many Java functions and metamethods of this coroutine wait for a result. */
    int waitingJavaCalls;

    /** Makes a main coroutine, which can never yield. */
    Coroutine(Lua lua) {
        lua.meter().charge(BYTES);
        this.lua = lua;
        base = new LuaFrame(this, null);
        frames[0] = base;
        progress = Progress.RUNNING;
        waitingJavaCalls = WAITING_HOST;
    }

    public Coroutine(Lua lua, Closure body) {
        this(lua);
        progress = Progress.SUSPENDED;
        waitingJavaCalls = 0;
        base.push(body);
    }

    /** Suspends the running coroutine, for {@code return Coroutine.suspend(call)}. */
    public static int suspend(LuaCall call) {
        Coroutine coroutine = ((LuaFrame) call).coroutine;
        if (coroutine.waitingJavaCalls > 0) {
            throw LuaError.operation("attempt to yield across metamethod/C-call boundary");
        }
        coroutine.progress = Progress.SUSPENDED;
        return YIELDED;
    }

    public Progress progress() {
        return progress;
    }

    /**
     * Runs this coroutine until it yields or ends. It gets the call's values from index {@code
     * first} on, and they are replaced by what it yields or returns.
     *
     * @return false if it failed or was not suspended, in which case the one value says why
     */
    public boolean resume(LuaCall call, int first) {
        if (progress != Progress.SUSPENDED) {
            call.setCount(first - 1);
            call.push(LuaString.message(call.meter, "cannot resume " + progress + " coroutine"));
            return false;
        }
        Coroutine resumer = lua.running;
        JavaStack.Mark mark = lua.javaStack.mark();
        lua.javaStack.enterCall();
        resumer.progress = Progress.NORMAL;
        progress = Progress.RUNNING;
        lua.running = this;
        try {
            proceed(call, first);
            call.append(innermost(), 0, innermost().top);
            innermost().top = 0;
            return true;
        } catch (LuaError | StackOverflowError error) {
            call.setCount(first - 1);
            call.push(ErrorMessages.valueOf(error, innermost()));
            return false;
        } finally {
            if (progress != Progress.SUSPENDED) {
                progress = Progress.DEAD;
                base.becomeInnermost();
                base.top = 0;
            }
            lua.javaStack.reset(mark);
            lua.running = resumer;
            resumer.progress = Progress.RUNNING;
        }
    }

    @Override
    public LuaType type() {
        return LuaType.THREAD;
    }

    @Override
    protected long trace(Census census) {
        long bytes = BYTES;
        innermost().dropCallees();
        frames = Arrays.copyOf(frames, depth + 1);
        for (LuaFrame frame : frames) {
            bytes += frame.trace(census);
        }
        return bytes;
    }

    LuaFrame innermost() {
        return frames[depth];
    }

    void remember(LuaFrame frame, int frameDepth) {
        if (frameDepth == frames.length) {
            frames = Arrays.copyOf(frames, 2 * frameDepth);
        }
        frames[frameDepth] = frame;
    }

    /** Moves the arguments in, and runs until the innermost frame holds the results. */
    private void proceed(LuaCall call, int first) {
        boolean isNew = base.isInnermost();
        LuaFrame frame = isNew ? base.callee(0, LuaFrame.OPEN) : innermost();
        frame.append(call, first - 1, call.top - first + 1);
        call.top = first - 1;
        if (isNew) {
            base.top = 0;
            Calls.beginLua(frame, (Closure) Objects.requireNonNull(base.load(0)));
        } else {
            Calls.finish(frame, 0, frame.top);
        }
        Interpreter.runUntil(base);
    }
}
