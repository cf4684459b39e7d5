package dev.olivine.server.telemetry;

/**
 * Counts one client's untimed calls locally and adds them to the shared {@link CommandStats} in
 * batches, to avoid contention. Not thread-safe.
 */
public final class UntimedCalls {
    /**
     * A pipeline seldom mixes more hot commands than this. One that does is only published more
     * often.
     */
    private static final int SLOTS = 8;

    private final CommandStats[] commands = new CommandStats[SLOTS];
    private final int[] counts = new int[SLOTS];
    private int used;

    @SuppressWarnings("ReferenceEquality")
    public void add(CommandStats stats) {
        for (int slot = 0; slot < used; slot++) {
            if (commands[slot] == stats) {
                counts[slot]++;
                return;
            }
        }
        if (used == SLOTS) {
            publish();
        }
        if (commands[used] != stats) { // Spares a write barrier when the command repeats.
            commands[used] = stats;
        }
        counts[used++] = 1;
    }

    public void publish() {
        while (used > 0) {
            used--;
            commands[used].addUntimed(counts[used]);
        }
    }
}
