package dev.olivine.server.measure;

/** One client's calls that its commands' tallies have yet to hear of. One thread may use it. */
public final class UntimedCalls {
    /** A pipeline seldom mixes more hot commands. If it does, it publishes more often. */
    private static final int SLOTS = 8;

    private final Tally[] tallies = new Tally[SLOTS];
    private final int[] counts = new int[SLOTS];
    private int used;

    @SuppressWarnings("ReferenceEquality")
    public void add(Tally tally) {
        for (int slot = 0; slot < used; slot++) {
            if (tallies[slot] == tally) {
                counts[slot]++;
                return;
            }
        }
        if (used == SLOTS) {
            publish();
        }
        if (tallies[used] != tally) { // Spares a write barrier when the command repeats.
            tallies[used] = tally;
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
