package dev.olivine.search.match;

import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.MemoryBudget;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Ends a query that takes too long or too much memory, and lets other clients run during a slow
 * one.
 */
public final class QueryBudget {
    private static final int STEPS_PER_CHECK = 512;
    private static final long TURN_NANOS = 1_000_000;

    /** A copied position, and its place in the arrays that it is merged into. */
    private static final int POSITION_BYTES = 3 * Integer.BYTES;

    private final MemoryBudget memory;
    private final long timeoutNanos;
    private final boolean holdsShards;
    private final Runnable requireIndex;
    private long start = System.nanoTime();
    private long turnStart = start;
    private long steps;

    /** The positions of words that were copied for the present document, and the most for any. */
    private long positions;

    private long mostPositions;

    /** {@code requireIndex} throws if the index is gone. */
    QueryBudget(
            MemoryBudget memory, int timeoutMillis, boolean holdsShards, Runnable requireIndex) {
        this.memory = memory;
        this.timeoutNanos =
                timeoutMillis == 0 ? Long.MAX_VALUE : TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
        this.holdsShards = holdsShards;
        this.requireIndex = requireIndex;
    }

    /** Counts so many small steps of work, and now and then does a {@link #check}. */
    public void step(long count) {
        steps += count;
        if (steps >= STEPS_PER_CHECK) {
            steps = 0;
            check();
        }
    }

    /** Throws if the time is up. The query may hold no lock of the keyspace but a transaction's. */
    public void check() {
        long now = System.nanoTime();
        if (now - start > timeoutNanos) {
            throw new CommandException("Timeout limit was reached");
        } else if (now - turnStart > TURN_NANOS) {
            requireIndex.run();
            if (!holdsShards && Thread.currentThread().isVirtual()) {
                // Virtual threads are not time-sliced, and a mere yield may come straight back.
                LockSupport.parkNanos(1);
            }
            turnStart = System.nanoTime();
        }
    }

    /** Claims memory until the command ends, or throws {@code -OOM}. */
    public void spend(long bytes) {
        memory.spend(bytes);
    }

    /** Notes that the positions that were copied so far are no longer in use. */
    void beginDocument() {
        positions = 0;
    }

    /** Claims memory for a copy of positions. A query may repeat a word that a document repeats. */
    void spendOnPositions(int count) {
        positions += count;
        if (positions > mostPositions) {
            spend(POSITION_BYTES * (positions - mostPositions));
            mostPositions = positions;
        }
        step(count);
    }

    /**
     * As {@link #check}, while the index catches up. That time counts only if others wait for it.
     */
    void checkWhileWaiting() {
        if (!holdsShards) {
            start = System.nanoTime();
        }
        check();
    }
}
