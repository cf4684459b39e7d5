package dev.olivine.lua.value;

/** How the program that runs scripts bounds their time and their memory. */
public interface Limits {
    /**
     * Lets the program stop the running script, by throwing anything but a {@link LuaError}. No
     * script can catch that. It is called at least every few milliseconds of work.
     */
    void poll();

    /**
     * Returns how many bytes Lua may hold in all, which replaces the previous grant.
     *
     * @param wantedBytes what is live, and some room to grow before Lua has to ask again
     * @return at most {@code wantedBytes}. If that is less than is live, the script gets an error.
     */
    long grant(long wantedBytes);
}
