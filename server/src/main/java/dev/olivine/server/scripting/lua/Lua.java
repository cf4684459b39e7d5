package dev.olivine.server.scripting.lua;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.invoke.MethodType.methodType;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.disk.RedactedFault;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * One interpreter. One thread at a time may use it.
 *
 * <p>Lua raises an error by a longjmp, which would end the JVM if it crossed a Java frame. So Java
 * calls no function that can raise, other than under lua_pcall; {@link LuaAllocator} sees to the
 * errors of memory. A Java function that fails pushes its error, installs lua_error as the hook for
 * its own return, and returns: Lua then raises the error itself. Whoever catches it must put the
 * usual hook back, which is why pcall and xpcall are written in Java.
 *
 * <p>The usual hook asks every thousand instructions whether to stop. If so, lua_error becomes the
 * hook of every instruction, so that no script can catch the error and go on.
 */
public final class Lua extends LuaStack implements AutoCloseable {
    /** A result count that means all of them, like LUA_MULTRET. */
    public static final int ALL_RESULTS = -1;

    private static final Logger LOG = LoggerFactory.getLogger(Lua.class);
    private static final int ON_RETURN = 2;
    private static final int ON_COUNT = 8;
    private static final int HOOK_INSTRUCTIONS = 1000;
    private static final int MEMORY_ERROR = 4;

    /** Where the main stack keeps the function that notes an error's line. */
    private static final int HANDLER = 1;

    /** Each level takes some of the thread's own stack, on which Lua counts no bytes. */
    private static final int MAX_NESTING = 100;

    private static final int SHALLOW_NESTING = 8;

    private final Arena arena;
    private final LuaCallFrames frames;
    private final long dispatcher;
    private final long hook;
    private final List<LuaFunction> functions = new ArrayList<>();
    private final IdentityHashMap<LuaFunction, Integer> numbers = new IdentityHashMap<>();
    private BooleanSupplier mustStop = () -> false;
    private boolean stopped;
    private int nesting;
    private String errorLine = "";

    private Lua(LuaAllocator heap, Arena arena) {
        super(heap, arena);
        this.arena = arena;
        frames = new LuaCallFrames(arena);
        MethodHandles.Lookup self = MethodHandles.lookup();
        dispatcher =
                LuaCApi.callback(self, this, "dispatch", methodType(int.class, long.class), arena);
        hook =
                LuaCApi.callback(
                        self,
                        this,
                        "onCount",
                        methodType(void.class, long.class, long.class),
                        arena);
        state = heap.newState(arena);
        pushFunction(_ -> noteErrorLine());
        restoreHook();
    }

    /**
     * Makes an interpreter with no globals at all. See {@link LuaSandbox}.
     *
     * @throws LinkageError if the native library cannot be loaded
     */
    @SuppressWarnings("MustBeClosedChecker") // The arena closes with the interpreter.
    public static Lua open(LongSupplier maxBytes) {
        return new Lua(new LuaAllocator(maxBytes), Arena.ofShared());
    }

    /** Returns the stack index of an upvalue of the running function, counting from 1. */
    public static int upvalue(int number) {
        return LuaCApi.GLOBALS - 1 - number;
    }

    /** Returns the native memory in use, garbage included. Other threads may see a stale value. */
    public long usedBytes() {
        return heap.used();
    }

    public long maxBytes() {
        return heap.limit();
    }

    /**
     * Pushes a Java function. It is kept until the interpreter closes, so do not push one per call.
     */
    public void pushFunction(LuaFunction function) {
        pushFunction(function, 0);
    }

    /** Pushes a Java function, after popping the values that become its {@link #upvalue}s. */
    public void pushFunction(LuaFunction function, int upvalues) {
        if (numbers.putIfAbsent(function, functions.size()) == null) {
            functions.add(function);
        }
        LuaCApi.PUSH_POINTER.call(state, numbers.getOrDefault(function, 0));
        insert(-1 - upvalues);
        LuaCApi.PUSH_CLOSURE.call(state, dispatcher, 1 + upvalues);
    }

    /** Puts a function into the table on top of the stack. */
    public void define(String name, LuaFunction function) {
        pushFunction(function);
        set(-2, name);
    }

    /** Compiles source and pushes the function, or pushes an error message and returns false. */
    boolean compile(byte[] source, int from, String name) {
        try (Arena temporary = Arena.ofConfined()) {
            // Lua trusts bytecode, which it knows by the first byte.
            MemorySegment text = temporary.allocate(1L + source.length - from);
            text.set(JAVA_BYTE, 0, (byte) ' ');
            MemorySegment.copy(source, from, text, JAVA_BYTE, 1, source.length - from);
            long title = temporary.allocateFrom(name).address();
            heap.mayRefuse(true);
            int status = LuaCApi.LOAD_BUFFER.call(state, text.address(), text.byteSize(), title);
            heap.mayRefuse(false);
            return succeeded(status);
        }
    }

    /**
     * Calls the function that lies under its arguments, and leaves its result, or else returns
     * false and leaves its error.
     *
     * @param mustStop asked often, also in {@link #checkpoint}, until {@link #finish}
     */
    public boolean run(int arguments, BooleanSupplier mustStop) {
        this.mustStop = mustStop;
        return protect(arguments, 1, HANDLER) && !stopped;
    }

    /** Whether {@link #run} failed because it was told to stop. Its error then means nothing. */
    public boolean wasStopped() {
        return stopped;
    }

    /** Returns where the last {@link #run} failed, such as "@user_script:3", or "". */
    public String errorLine() {
        return errorLine;
    }

    /** Begins a piece of work, which {@link #finish} must end. */
    public void begin() {
        heap.prepare();
    }

    /** Empties the stack. */
    public void finish() {
        setTop(HANDLER);
        mustStop = () -> false;
        stopped = false;
        errorLine = "";
    }

    public void collect() {
        heap.collect();
    }

    /** Calls a function from Java as lua_pcall does. On an error it pushes it and returns false. */
    public boolean tryCall(int arguments, int results) {
        boolean succeeded = protect(arguments, results, 0);
        if (!succeeded) {
            checkpoint();
        }
        return succeeded;
    }

    /** Calls a function from Java as lua_call does. */
    public void call(int arguments, int results) {
        if (!tryCall(arguments, results)) {
            throw LuaError.onStack();
        }
    }

    /** Throws if the script must stop. A Java function that can take long must call it often. */
    public void checkpoint() {
        if (isStopped()) {
            throw LuaError.plain("the script was stopped");
        }
    }

    @Override
    public void close() {
        LuaCApi.CLOSE.call(state);
        heap.close();
        arena.close();
    }

    private boolean isStopped() {
        stopped = stopped || mustStop.getAsBoolean();
        return stopped;
    }

    private boolean protect(int arguments, int results, int handler) {
        if (nesting == MAX_NESTING || (nesting > SHALLOW_NESTING && !JavaStackCheck.isLeft())) {
            throw LuaError.of("C stack overflow");
        }
        nesting++;
        heap.mayRefuse(true);
        try {
            int status = LuaCApi.PCALL.call(state, arguments, results, handler);
            heap.mayRefuse(false);
            return succeeded(status);
        } finally {
            heap.mayRefuse(false);
            nesting--;
        }
    }

    private boolean succeeded(int status) {
        if (status != 0) {
            restoreHook();
        }
        if (status == MEMORY_ERROR) {
            pop(1);
            collect();
            pushMessage(LuaError.OUT_OF_MEMORY);
        }
        return status == 0;
    }

    private void restoreHook() {
        LuaCApi.SET_HOOK.call(state, hook, ON_COUNT, HOOK_INSTRUCTIONS);
    }

    private int noteErrorLine() {
        errorLine = frames.scriptLine(state);
        return 1;
    }

    @SuppressWarnings("UnusedMethod") // Lua calls it.
    private int dispatch(long coroutine) {
        long caller = state;
        state = coroutine;
        heap.mayRefuse(false);
        try {
            return functions.get((int) LuaCApi.TO_USERDATA.call(coroutine, upvalue(0))).call(this);
        } catch (LuaError e) {
            return raise(e.form == LuaError.Form.ON_STACK ? null : frames.describe(state, e));
        } catch (RuntimeException | Error e) {
            LOG.error("A fault in Olivine stopped a script", new RedactedFault(e));
            return raise("internal error; the server's log has the details");
        } finally {
            heap.mayRefuse(true);
            state = caller;
        }
    }

    /** Raises an error in Lua. The message is null if the error is already on the stack. */
    private int raise(@Nullable String message) {
        if (message != null) {
            setTop(0);
            if (message.equals(LuaError.OUT_OF_MEMORY)) {
                collect();
            }
            pushMessage(message);
        }
        LuaCApi.SET_HOOK.call(state, LuaCApi.ERROR, ON_RETURN, 0);
        return 1;
    }

    private void pushMessage(String message) {
        byte[] bytes = message.getBytes(ISO_8859_1);
        pushPastLimit(bytes, 0, bytes.length);
    }

    @SuppressWarnings({"UnusedMethod", "UnusedVariable"}) // Lua calls it.
    private void onCount(long coroutine, long event) {
        try {
            var _ = isStopped();
        } catch (RuntimeException | Error e) {
            LOG.error("A fault in Olivine stopped a script", new RedactedFault(e));
            stopped = true;
        }
        if (stopped) {
            LuaCApi.SET_HOOK.call(coroutine, LuaCApi.ERROR, ON_COUNT, 1);
        }
    }
}
