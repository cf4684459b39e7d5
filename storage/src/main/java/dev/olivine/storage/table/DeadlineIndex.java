package dev.olivine.storage.table;

import static dev.olivine.storage.table.EntryLayout.NO_DEADLINE;
import static dev.olivine.storage.table.TableSegment.NEVER;

import dev.olivine.storage.Key;

import java.util.List;

/**
 * Summarizes the deadlines in one table or hash, and finds the entries that have expired.
 *
 * <p>No entries are sorted by deadline. Instead this class, each {@link TableSegment} and each page
 * of slots keep a time before which none of their entries expires. {@link #sampleDue} goes round
 * the table, skips whatever those bounds rule out, and raises them as it goes.
 */
public final class DeadlineIndex {
    /** Caps a deadline in {@link #sumSeconds}, which then cannot overflow. */
    private static final long FAR_FUTURE_SECONDS = 1L << 33;

    private static final int DUE_PER_SAMPLE = 128;
    private static final int SEGMENTS_PER_SAMPLE = 64;

    private final SegmentDirectory directory;
    private int count;
    private long sumSeconds;

    /** No key has a deadline before this. */
    private long earliest = NEVER;

    private int pruneAt;

    /** What {@link #earliest} will be when the expiry pass reaches the end. */
    private long earliestAfterPass = NEVER;

    public DeadlineIndex(SegmentDirectory directory) {
        this.directory = directory;
    }

    public DeadlineIndex copyFor(SegmentDirectory other) {
        DeadlineIndex copy = new DeadlineIndex(other);
        copy.count = count;
        copy.sumSeconds = sumSeconds;
        copy.earliest = earliest;
        return copy;
    }

    /**
     * Returns a time that no deadline is before. It is NEVER only if there is no deadline at all.
     */
    public long earliest() {
        return count == 0 ? NEVER : Math.min(earliest, NEVER - 1);
    }

    public int count() {
        return count;
    }

    public long sumSeconds() {
        return sumSeconds;
    }

    public void add(long deadline) {
        if (deadline != NO_DEADLINE) {
            count++;
            sumSeconds += cappedSeconds(deadline);
            lowerBound(deadline);
        }
    }

    /** Makes the expiry pass come by a time, without counting an entry that has a deadline. */
    public void lowerBound(long time) {
        earliest = Math.min(earliest, time);
        earliestAfterPass = Math.min(earliestAfterPass, time);
    }

    public void remove(long deadline) {
        if (deadline != NO_DEADLINE) {
            count--;
            sumSeconds -= cappedSeconds(deadline);
        }
    }

    /** Returns false only if no entry has expired. */
    public boolean mayHaveDue(long now) {
        return earliest < now;
    }

    /** Draws the next sample of due entries. The caller must remove them all. */
    void sampleDue(long now, SlabAllocator slabs, List<PackedEntry> due) {
        if (pruneAt == 0) {
            earliestAfterPass = NEVER;
        }
        for (int i = 0; i < SEGMENTS_PER_SAMPLE && due.size() < DUE_PER_SAMPLE; i++) {
            TableSegment segment = directory.at(pruneAt);
            if (segment.earliest() < now) {
                segment = directory.ownedAt(pruneAt);
                segment.collectDue(now, slabs, due);
            }
            earliestAfterPass = Math.min(earliestAfterPass, segment.earliest());
            pruneAt = (pruneAt & -segment.span()) + segment.span();
            if (pruneAt == Key.END_POSITION) {
                earliest = earliestAfterPass;
                pruneAt = 0;
                return;
            }
        }
    }

    private static long cappedSeconds(long deadline) {
        return Math.min(Math.ceilDiv(deadline, 1000), FAR_FUTURE_SECONDS);
    }
}
