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

    /** These take from 32 KB when they are compiled to 120 KB when they are interpreted. */
    static final int FIRST_PROBE_FRAMES = 512;

    private static final int PROBE_FRAMES = 2 * FIRST_PROBE_FRAMES;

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
        isNearlyFull = isNearlyFull || !hasRoomFor(PROBE_FRAMES);
        return !isNearlyFull;
    }

    private boolean probe() {
        boolean hasRoom = hasRoom();
        safeLevels += hasRoom ? LEVELS_PER_PROBE : 0;
        return hasRoom;
    }

    /**
     * Java does not tell how much of the stack is left, so this uses it. Each frame keeps many
     * values across its call, which makes a few of them enough, whether they are compiled or not.
     */
    static boolean hasRoomFor(int frames) {
        try {
            return descend(frames, 1, 1, 1, 1, 1, 1, 1) != 0;
        } catch (StackOverflowError e) {
            return false;
        }
    }

    /** Returns an odd number if all the values are odd. */
    private static long descend(
            int frames, long a, long b, long c, long d, long e, long f, long g) {
        if (frames == 0) {
            return a;
        }
        long below = descend(frames - 1, a * b, b * c, c * d, d * e, e * f, f * g, g * a);
        return (((below * a | b) * c | d) * e | f) * g;
    }
}
