package dev.olivine.lua.value;

import java.util.function.Consumer;

/**
 * Counts the work and the memory of one interpreter, and holds both to its {@link Limits}.
 *
 * <p>The JVM frees garbage without saying so. The meter therefore adds up allocations, and when the
 * sum passes what was granted, a {@link Census} finds how much of it is live. The next grant is
 * half as much again, so the cost of counting is proportional to what scripts allocate.
 *
 * <p>A census sees only what the interpreter can reach. A Java function that builds a large value
 * must push it before it fills it, or else {@link #hold} the bytes.
 */
public final class Meter {
    /**
     * A step is about as much work as a short loop's turn, so this is some tens of microseconds.
     */
    private static final int STEPS_PER_POLL = 4096;

    /** Allocating counts as work, which covers every loop that builds something. */
    private static final int ALLOCATED_BYTES_PER_STEP = 16;

    private static final long MIN_GROWTH_BYTES = 1 << 20;

    /** Live data may pass its grant by this share, or every allocation there would be a census. */
    private static final int OVERDRAFT_DIVISOR = 32;

    /** Most strings are built in this one array, which no script pays for. */
    final LuaBuffer.SharedArray sharedArray = new LuaBuffer.SharedArray();

    private final Limits limits;
    private final Consumer<Census> roots;
    private long stepsLeft = STEPS_PER_POLL;

    /** Checkpoints count apart, or the polls of other work could always come in their place. */
    private long checkpointStepsLeft = STEPS_PER_POLL;

    private long bytesLeft = MIN_GROWTH_BYTES;
    private long grantedBytes = MIN_GROWTH_BYTES;
    private long heldBytes;
    private int censuses;

    /**
     * @param roots shows a census everything that the interpreter refers to directly
     */
    public Meter(Limits limits, Consumer<Census> roots) {
        this.limits = limits;
        this.roots = roots;
    }

    /** Counts work, and now and then lets the script be stopped. */
    public void spend(long steps) {
        stepsLeft -= steps;
        if (stepsLeft < 0) {
            poll();
        }
    }

    /** Accounts for bytes that are about to be allocated, or throws if they would not fit. */
    public void charge(long bytes) {
        spend(bytes / ALLOCATED_BYTES_PER_STEP);
        bytesLeft -= bytes;
        if (bytesLeft < 0) {
            chargeAfterCensus(bytes);
        }
    }

    /**
     * Like {@link #charge}, where no census may run. The next charge or checkpoint makes up for it.
     */
    public void chargeLater(long bytes) {
        bytesLeft -= bytes;
        if (bytesLeft < 0) {
            checkpointStepsLeft = 0;
        }
    }

    /** Counts work at a place where a census may run, such as a loop's turn. */
    public void checkpoint(int steps) {
        checkpointStepsLeft -= steps;
        if (checkpointStepsLeft < 0) {
            passCheckpoint();
        }
    }

    /** Charges bytes that no census can see. They count as live until they are released. */
    public void hold(long bytes) {
        charge(bytes);
        heldBytes += bytes;
    }

    public void release(long bytes) {
        heldBytes -= bytes;
    }

    /** Returns whether so many bytes could be charged. It may take a census to find out. */
    public boolean hasRoomFor(long bytes) {
        return bytesLeft >= bytes || tryGrant(bytes);
    }

    /** Returns the bytes in use, with the garbage since the latest census. */
    public long usedBytes() {
        return grantedBytes - bytesLeft;
    }

    /** Takes a census now. That also clears weak tables, and gives back what is not needed. */
    public void collect() {
        tryGrant(0);
    }

    private void passCheckpoint() {
        checkpointStepsLeft = STEPS_PER_POLL;
        poll();
        charge(0);
    }

    private void poll() {
        stepsLeft = STEPS_PER_POLL;
        limits.poll();
    }

    private void chargeAfterCensus(long bytes) {
        bytesLeft += bytes;
        poll();
        if (!tryGrant(bytes)) {
            throw LuaError.outOfMemory();
        }
        bytesLeft -= bytes;
    }

    /** Asks for what is live and so many more bytes, and returns whether they were granted. */
    private boolean tryGrant(long moreBytes) {
        Census census = new Census(++censuses, this);
        roots.accept(census);
        long live = census.finish() + heldBytes;
        long needed = live + moreBytes;
        long granted = limits.grant(needed + Math.max(MIN_GROWTH_BYTES, needed / 2));
        boolean fits = needed <= granted;
        grantedBytes = fits ? Math.max(granted, needed + needed / OVERDRAFT_DIVISOR) : granted;
        bytesLeft = grantedBytes - live;
        return fits;
    }
}
