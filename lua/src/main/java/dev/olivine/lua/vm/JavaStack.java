package dev.olivine.lua.vm;

import dev.olivine.lua.value.LuaError;

/**
 * Bounds how much of its thread's stack a script uses.
 *
 * <p>A call from Lua to Lua needs none: it nests in Java only while that is shallow, because it is
 * faster. A call from a Java function such as {@code pcall} must nest. Frame sizes depend on what
 * the JVM has compiled, so past the first few levels the stack is probed. An overflow then cannot
 * happen in the middle of a function of the host's.
 */
final class JavaStack {
    static final String OVERFLOW = "C stack overflow";

    private static final int MAX_CALLS = 200;
    private static final int MAX_OPTIONAL_LEVELS = 96;
    private static final int LEVELS_PER_PROBE = 12;

    /** Enough frames to take at least 64 KB, even when fully compiled. */
    private static final int PROBE_FRAMES = 4096;

    /** The state to go back to once an error has been caught. */
    record Mark(int levels, int calls) {}

    private int levels;
    private int calls;
    private int safeLevels;
    private boolean isNearlyFull;

    /** Forgets all, since the next script may run on another stack. */
    void clear() {
        levels = 0;
        calls = 0;
        safeLevels = LEVELS_PER_PROBE;
        isNearlyFull = false;
    }

    /** Enters a level that a Lua function could also do without, or returns false. */
    boolean tryEnter() {
        if (levels >= MAX_OPTIONAL_LEVELS || (levels >= safeLevels && !probe())) {
            return false;
        }
        levels++;
        return true;
    }

    void leave() {
        levels--;
    }

    /** Enters a call from Java, or throws. */
    void enterCall() {
        if (calls == MAX_CALLS || (levels >= safeLevels && !probe())) {
            throw LuaError.operation(OVERFLOW);
        }
        levels++;
        calls++;
    }

    void leaveCall() {
        levels--;
        calls--;
    }

    Mark mark() {
        return new Mark(levels, calls);
    }

    void reset(Mark mark) {
        levels = mark.levels;
        calls = mark.calls;
    }

    /** Returns whether the stack has room for something as deep as loading a class. */
    boolean hasRoom() {
        try {
            isNearlyFull = isNearlyFull || descend(PROBE_FRAMES) != PROBE_FRAMES;
        } catch (StackOverflowError e) {
            isNearlyFull = true;
        }
        return !isNearlyFull;
    }

    private boolean probe() {
        boolean hasRoom = hasRoom();
        safeLevels += hasRoom ? LEVELS_PER_PROBE : 0;
        return hasRoom;
    }

    private static int descend(int frames) {
        return frames == 0 ? 0 : 1 + descend(frames - 1);
    }
}
