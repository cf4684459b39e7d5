package dev.olivine.server.scripting.lua;

/**
 * Checks that the Java thread's stack has space left. An overflow inside an upcall from Lua, such
 * as to the allocator, cannot be caught and would crash the JVM. Frame sizes depend on what the JIT
 * has compiled, so a fixed depth limit would not be enough.
 */
final class JavaStackCheck {
    /** Enough frames to take at least 32 KB, even when fully compiled. */
    private static final int FRAMES = 2048;

    private JavaStackCheck() {}

    static boolean isLeft() {
        try {
            return descend(FRAMES) == FRAMES;
        } catch (StackOverflowError e) {
            return false;
        }
    }

    private static int descend(int frames) {
        return frames == 0 ? 0 : 1 + descend(frames - 1);
    }
}
