package dev.olivine.server.scripting.lua.libraries;

import dev.olivine.server.scripting.lua.Lua;

/** Lets a script be stopped in the middle of one long conversion. */
final class InterruptCheck {
    private static final int CHECK_EVERY = 4096;

    private int steps;

    void step(Lua lua) {
        if (++steps % CHECK_EVERY == 0) {
            lua.checkpoint();
        }
    }
}
