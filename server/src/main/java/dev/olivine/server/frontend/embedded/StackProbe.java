package dev.olivine.server.frontend.embedded;

/**
 * Finds out whether the calling thread's stack has room for a script. An overflow in the middle of
 * one of its commands would stop the server, and a script needs far more stack than a command.
 *
 * <p>Java does not tell how much is left, so the probe uses it. Each of its frames keeps many
 * values across its call, which makes a few of them enough, whether they are compiled or not.
 */
final class StackProbe {
    /** These take from 32 KB when they are compiled to 120 KB when they are interpreted. */
    private static final int FRAMES = 512;

    private StackProbe() {}

    static boolean hasRoomForScript() {
        try {
            return descend(FRAMES, 1, 1, 1, 1, 1, 1, 1) != 0;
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
