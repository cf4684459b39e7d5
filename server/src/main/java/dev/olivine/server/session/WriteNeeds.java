package dev.olivine.server.session;

/**
 * What a command or a transaction must be admitted for.
 *
 * @param grows whether it may make the data larger, and so is refused at {@code maxmemory}
 * @param runsScript whether it runs a script, whose writes are admitted one by one
 */
public record WriteNeeds(boolean writes, boolean grows, boolean runsScript) {
    static final WriteNeeds NONE = new WriteNeeds(false, false, false);

    public boolean mayWrite() {
        return writes || runsScript;
    }

    WriteNeeds plus(WriteNeeds other) {
        return new WriteNeeds(
                writes || other.writes, grows || other.grows, runsScript || other.runsScript);
    }
}
