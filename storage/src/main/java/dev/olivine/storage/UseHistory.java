package dev.olivine.storage;

/** Gives a key the history of use that it had on another server, if that kind is being tracked. */
public final class UseHistory {
    private UseHistory() {}

    public static void setIdle(Unit unit, Entry entry, long seconds) {
        if (!unit.tracksFrequency()) {
            Packed.setUse(entry.packed, Usage.idle(seconds, unit.now()));
        }
    }

    public static void setFrequency(Unit unit, Entry entry, int count) {
        if (unit.tracksFrequency()) {
            Packed.setUse(entry.packed, Usage.counted(count, unit.now()));
        }
    }
}
