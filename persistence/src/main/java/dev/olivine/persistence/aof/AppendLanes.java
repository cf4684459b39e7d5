package dev.olivine.persistence.aof;

import dev.olivine.persistence.log.Effects;
import dev.olivine.persistence.log.FollowedPosition;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;
import java.util.concurrent.locks.StampedLock;

/**
 * Takes appends from many cores with no lock or counter that they all share.
 *
 * <p>Each lane has its own lock and its own clock. A unit's position is one more than both its
 * lane's clock and every position that it must follow, as with Lamport's clocks. So two units that
 * touch one shard, or come from one client, are in order; others may even share a position.
 *
 * <p>{@link #takeFrame} locks every lane, takes what they hold, and sets all their clocks to the
 * highest. Whatever comes later has a higher position than all that was taken.
 *
 * <p>Any thread may {@link #append}. The other methods need the {@link LogQueue}'s lock. The fields
 * {@code filling} and {@code dropping} change only with every lane locked, so any one lane's lock
 * is enough to read them.
 */
final class AppendLanes {
    /** A lane reports its growth each time that it has gained this much. */
    private static final int STEP_BYTES = 128 * 1024;

    /** A lock that is padded to a cache line, so that no two share one. */
    @SuppressWarnings("unused")
    private static final class LaneLock extends StampedLock {
        private long pad1, pad2, pad3, pad4, pad5, pad6, pad7;
    }

    private final LaneLock[] locks;
    private final Runnable onGrowth;

    private PendingFrame filling;
    private boolean dropping;

    private @Nullable PendingFrame spare;

    /**
     * Makes the lanes. {@code onGrowth} runs, with no lane locked, each time that one has grown by
     * a step.
     */
    AppendLanes(int count, Runnable onGrowth) {
        this.onGrowth = onGrowth;
        locks = new LaneLock[count];
        Arrays.setAll(locks, _ -> new LaneLock());
        filling = new PendingFrame(count);
    }

    /**
     * Returns the effects' position.
     *
     * @param inOneLane true for units that do not know which position they follow, so that only one
     *     lane can keep their order. It may change only while the lanes are empty.
     */
    long append(Effects effects, boolean inOneLane) {
        int index = lock(inOneLane ? 1 : locks.length);
        long position;
        boolean stepped;
        try {
            AppendLane lane = filling.lanes[index];
            position = Math.max(lane.clock, effects.follows()) + 1;
            lane.clock = position;
            long before = lane.buffer.size();
            if (!dropping) {
                lane.add(effects, locks.length > 1);
                noteFollowed(effects);
            }
            stepped = lane.buffer.size() / STEP_BYTES != before / STEP_BYTES;
        } finally {
            locks[index].tryUnlockWrite();
        }
        if (stepped) {
            onGrowth.run();
        }
        return position;
    }

    /** Adds messages to the frame that is being filled, and returns a position in it. */
    long appendMessages(Effects messages) {
        var _ = locks[0].writeLock();
        try {
            if (!dropping) {
                filling.addMessages(messages);
                noteFollowed(messages);
            }
            return ++filling.lanes[0].clock;
        } finally {
            locks[0].tryUnlockWrite();
        }
    }

    /**
     * Returns how many bytes wait. It may miss appends that are in progress, but none that has
     * returned.
     */
    long size() {
        return filling.size();
    }

    /** Returns the highest position so far. Whatever comes later is higher. */
    long tail() {
        lockAll();
        try {
            return alignClocks(filling, 0);
        } finally {
            unlockAll();
        }
    }

    /** Returns a position that no unit has, above all so far. */
    long skipPosition() {
        lockAll();
        try {
            return alignClocks(filling, 1);
        } finally {
            unlockAll();
        }
    }

    /**
     * Takes all that waits. With a successor, the change of file gets a position of its own, which
     * can be waited for.
     *
     * @param streams see {@link PendingFrame#endFilling}
     */
    PendingFrame takeFrame(@Nullable IncrementFile successor, boolean streams) {
        PendingFrame next = spare != null ? spare : new PendingFrame(locks.length);
        spare = null;
        lockAll();
        try {
            PendingFrame taken = filling;
            taken.successor = successor;
            taken.position = alignClocks(next, successor == null ? 0 : 1);
            filling = next;
            long nextAddress = taken.endFilling(streams);
            continueAt(successor == null ? nextAddress : successor.endAddress());
            return taken;
        } finally {
            unlockAll();
        }
    }

    void recycle(PendingFrame written) {
        written.clear();
        spare = written;
    }

    /** Empties the lanes, and sets whether later units only get a position and are not stored. */
    void drop(boolean all) {
        lockAll();
        try {
            dropping = all;
            filling.clear();
        } finally {
            unlockAll();
        }
    }

    /**
     * Sets the address of the next frame. Values know their addresses only if there is a single
     * lane.
     */
    void continueAt(long address) {
        filling.lanes[0].buffer.address = address;
    }

    private void noteFollowed(Effects effects) {
        FollowedPosition followed = effects.followed();
        if (followed != null) {
            filling.followed.advanceTo(followed);
        }
    }

    private long alignClocks(PendingFrame target, int gap) {
        long highest = 0;
        for (AppendLane lane : filling.lanes) {
            highest = Math.max(highest, lane.clock + gap);
        }
        for (AppendLane lane : target.lanes) {
            lane.clock = highest;
        }
        return highest;
    }

    /** Locks the thread's own lane if it is free, or else any that is. Returns its index. */
    private int lock(int count) {
        int own = count == 1 ? 0 : Math.floorMod(Thread.currentThread().threadId(), count);
        for (int i = 0; i < count; i++) {
            int index = own + i < count ? own + i : own + i - count;
            if (locks[index].tryWriteLock() != 0) {
                return index;
            }
        }
        var _ = locks[own].writeLock();
        return own;
    }

    private void lockAll() {
        for (LaneLock lock : locks) {
            var _ = lock.writeLock();
        }
    }

    private void unlockAll() {
        for (LaneLock lock : locks) {
            lock.tryUnlockWrite();
        }
    }
}
