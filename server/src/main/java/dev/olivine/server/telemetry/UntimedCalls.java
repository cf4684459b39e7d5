package dev.olivine.server.telemetry;

/** One client's calls that its commands' tallies have yet to hear of. One thread may use it. */
public final class UntimedCalls {
    /** A pipeline seldom mixes more hot commands. If it does, it publishes more often. */
    private static final int SLOTS = 8;

    private final CommandStats[] tallies = new CommandStats[SLOTS];
    private final int[] counts = new int[SLOTS];
    private int used;

    @SuppressWarnings("ReferenceEquality")
    public void add(CommandStats stats) {
        for (int slot = 0; slot < used; slot++) {
            if (tallies[slot] == stats) {
                counts[slot]++;
                return;
            }
        }
        if (used == SLOTS) {
            publish();
        }
        if (tallies[used] != stats) { // Spares a write barrier when the command repeats.
            tallies[used] = stats;
        }
        counts[used++] = 1;
    }

    public void publish() {
        while (used > 0) {
            used--;
            tallies[used].addUntimed(counts[used]);
        }
    }
}
