package dev.olivine.server.network;

import java.util.concurrent.locks.LockSupport;

final class Fairness {
    private static final int YIELD = Integer.getInteger("y", 1);
    private static final int PARK = Integer.getInteger("p", 0);
    private int turns;

    @SuppressWarnings("ThreadPriorityCheck")
    void takeTurn() {
        if (PARK > 0 && ++turns % PARK == 0) {
            LockSupport.parkNanos(1);
        } else if (YIELD > 0) {
            Thread.yield();
        }
    }
}
