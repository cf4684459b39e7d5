package dev.olivine.lua.vm;

import dev.olivine.lua.value.Census;
import dev.olivine.lua.value.Limits;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.Meter;

import org.jspecify.annotations.Nullable;

import java.util.function.Consumer;

/**
 * One interpreter. It starts with no globals at all, and one thread at a time may use it.
 *
 * <pre>{@code
 * LuaCall call = lua.begin();
 * try {
 *     call.push(LuaCompiler.compile(lua, source, 0, source.length, "@script"));
 *     boolean succeeded = call.tryInvoke(1);
 *     use(call.get(1));
 * } finally {
 *     lua.end();
 * }
 * }</pre>
 */
public final class Lua {
    /** A line of a source, which is named as it was for the compiler. */
    public record SourceLine(String source, int line) {}

    /**
     * The main coroutine's frames serve this many pieces of work. That spares making them, and yet
     * they stay young, and so cheap to store into under any collector.
     */
    private static final int USES_PER_MAIN = 128;

    final JavaStack javaStack = new JavaStack();
    final CodeBudget codeBudget = new CodeBudget();

    /** A function is compiled to JVM code after this many calls, by when that pays. */
    int compileThreshold = 1_000_000;

    LuaTable globals;
    Coroutine running;
    @Nullable LuaTable stringMetatable;
    @Nullable SourceLine errorLine;

    private final Meter meter;
    private final Coroutine idle;
    private Coroutine main;
    private int mainUsesLeft;

    /**
     * @param roots shows a census the values that the program keeps, such as its compiled scripts
     */
    public Lua(Limits limits, Consumer<Census> roots) {
        meter = new Meter(limits, roots.andThen(this::visitRoots));
        globals = new LuaTable(meter);
        idle = new Coroutine(this);
        main = idle;
        running = idle;
    }

    /** Returns whether the calling thread's stack has room for the levels that are never probed. */
    public static boolean hasStackToBegin() {
        return JavaStack.hasRoomFor(JavaStack.FIRST_PROBE_FRAMES);
    }

    public Meter meter() {
        return meter;
    }

    public LuaTable globals() {
        return globals;
    }

    /** Gives every function, old or new, these globals. */
    public void setGlobals(LuaTable globals) {
        this.globals = globals;
    }

    public void setStringMetatable(LuaTable metatable) {
        stringMetatable = metatable;
    }

    public @Nullable LuaTable metatableOf(@Nullable Object value) {
        return Metamethods.metatableOf(this, value);
    }

    /** Returns the running coroutine, or null in a script's main function. */
    @SuppressWarnings("ReferenceEquality")
    public @Nullable Coroutine runningCoroutine() {
        return running == main ? null : running;
    }

    /** Starts a piece of work, and returns an empty call from which to invoke functions. */
    public LuaCall begin() {
        if (--mainUsesLeft < 0) {
            main = new Coroutine(this);
            running = main;
            mainUsesLeft = USES_PER_MAIN;
        }
        errorLine = null;
        javaStack.clear();
        return main.base;
    }

    /** Ends the work, however it went. What it left in its frames is garbage. */
    public void end() {
        main.base.setCount(0);
        if (main.waitingJavaCalls != Coroutine.WAITING_HOST) {
            // The script was stopped, with its frames in any state.
            main = idle;
            running = idle;
            mainUsesLeft = 0;
        }
    }

    /** Returns the innermost line of Lua that ran when the latest {@code tryInvoke} failed. */
    public @Nullable SourceLine errorLine() {
        return errorLine;
    }

    private void visitRoots(Census census) {
        census.visit(globals);
        census.visit(stringMetatable);
        census.visit(main);
        census.visit(running);
    }
}
