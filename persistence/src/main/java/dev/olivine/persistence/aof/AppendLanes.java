package dev.olivine.persistence.aof;

import dev.olivine.persistence.log.Effects;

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
 * <p>A <em>cut</em> locks every lane, takes what they hold, and sets all their clocks to the
 * highest. Whatever comes later has a higher position than all that was taken.
 *
 * <p>Any thread may {@link #append}. The other methods are for one at a time.
 */
final class AppendLanes {
    /** The most that a lane grows without saying so. */
    private static final int STEP_BYTES = 128 * 1024;

    /** It fills a cache line, so that no two locks share one. */
    @SuppressWarnings("unused")
    private static final class Lock extends StampedLock {
        private long pad1, pad2, pad3, pad4, pad5, pad6, pad7;
    }

    private final Lock[] locks;
    private final Runnable onGrowth;

    // Changed with every lane locked.
    private PendingFrame filling;
    private boolean dropping;

    private @Nullable PendingFrame spare;

    /** Takes what to run, with no lane locked, each time that one has grown by a step. */
    AppendLanes(int count, Runnable onGrowth) {
        this.onGrowth = onGrowth;
        locks = new Lock[count];
        Arrays.setAll(locks, _ -> new Lock());
        filling = new PendingFrame(count);
    }

    /**
     * Returns the effects' position.
     *
     * @param inOneLane for units that do not know what they follow. Change it only after a cut.
     */
    long append(Effects effects, boolean inOneLane) {
        int index = lock(inOneLane ? 1 : locks.length);
        long position;
        boolean stepped;
        try {
            AppendLane lane = filling.lanes[index];
            position = Math.max(lane.clock, effects.follows()) + 1;
            lane.clock = position;
            long before = lane.batch.size();
            if (!dropping) {
                lane.add(effects, locks.length > 1);
            }
            stepped = lane.batch.size() / STEP_BYTES != before / STEP_BYTES;
        } finally {
            locks[index].tryUnlockWrite();
        }
        if (stepped) {
            onGrowth.run();
        }
        return position;
    }

    /** About how many bytes wait. It counts every append that came before, though. */
    long size() {
        return filling.size();
    }

    /** The highest position so far. Whatever comes later is higher. */
    long tail() {
        lockAll();
        try {
            return level(filling, 0);
        } finally {
            unlockAll();
        }
    }

    /** Takes all that waits. With a successor, the cut has a position of its own. */
    PendingFrame cut(@Nullable IncrementFile successor) {
        PendingFrame next = spare != null ? spare : new PendingFrame(locks.length);
        spare = null;
        lockAll();
        try {
            PendingFrame taken = filling;
            taken.successor = successor;
            taken.position = level(next, successor == null ? 0 : 1);
            filling = next;
            continueAt(
                    successor == null ? taken.lanes[0].batch.endAddress() : successor.endAddress());
            return taken;
        } finally {
            unlockAll();
        }
    }

    void recycle(PendingFrame written) {
        written.clear();
        spare = written;
    }

    /** Says whether units get a position and nothing more. It empties the lanes. */
    void drop(boolean all) {
        lockAll();
        try {
            dropping = all;
            filling.clear();
        } finally {
            unlockAll();
        }
    }

    /** Says where the next frame will be written, which only a lone lane can make use of. */
    void continueAt(long address) {
        filling.lanes[0].batch.address = address;
    }

    private long level(PendingFrame target, int gap) {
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
        for (Lock lock : locks) {
            var _ = lock.writeLock();
        }
    }

    private void unlockAll() {
        for (Lock lock : locks) {
            lock.tryUnlockWrite();
        }
    }
}
