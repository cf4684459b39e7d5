package dev.olivine.server.scripting.lua;

/**
 * Finds out whether the thread's own stack has room left. An overflow inside a call from Lua, such
 * as to the allocator, could not be caught, and would end the JVM. How much a level of recursion
 * takes depends on what has been compiled, so no count of levels can rule that out.
 */
final class JavaStackCheck {
    /** At least 32 KB, even in the smallest frames. */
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
