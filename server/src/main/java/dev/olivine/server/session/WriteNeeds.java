package dev.olivine.server.session;

/**
 * What a command or a transaction must be admitted for.
 *
 * @param grows whether it is refused at {@code maxmemory}
 * @param mayAdd whether it may add any data, and so is refused once the reserve above {@code
 *     maxmemory} is used up
 * @param runsScript whether it runs a script, whose writes are admitted one by one
 */
public record WriteNeeds(boolean writes, boolean grows, boolean mayAdd, boolean runsScript) {
    static final WriteNeeds NONE = new WriteNeeds(false, false, false, false);

    public boolean mayWrite() {
        return writes || runsScript;
    }

    WriteNeeds plus(WriteNeeds other) {
        return new WriteNeeds(
                writes || other.writes,
                grows || other.grows,
                mayAdd || other.mayAdd,
                runsScript || other.runsScript);
    }
}
