package dev.olivine.storage;

import static dev.olivine.storage.Entry.NO_DEADLINE;
import static dev.olivine.storage.Segment.NEVER;

import java.util.List;

/**
 * What one table or hash knows of its entries' deadlines, and how far the pruner has come in it.
 */
final class Deadlines {
    /** Caps a deadline in {@link #sumSeconds}, which then cannot overflow. */
    private static final long FAR_FUTURE_SECONDS = 1L << 33;

    private static final int DUE_PER_SAMPLE = 128;
    private static final int SEGMENTS_PER_SAMPLE = 64;

    private final Directory directory;
    private int count;
    private long sumSeconds;

    /** No key has a deadline before this. */
    private long earliest = NEVER;

    private int pruneAt;

    /** What {@link #earliest} will be when the pruner's pass reaches the end. */
    private long earliestAfterPass = NEVER;

    Deadlines(Directory directory) {
        this.directory = directory;
    }

    Deadlines copyFor(Directory other) {
        Deadlines copy = new Deadlines(other);
        copy.count = count;
        copy.sumSeconds = sumSeconds;
        copy.earliest = earliest;
        return copy;
    }

    /** No deadline is before this. It is NEVER only if there is none, however late they are. */
    long earliest() {
        return count == 0 ? NEVER : Math.min(earliest, NEVER - 1);
    }

    int count() {
        return count;
    }

    long sumSeconds() {
        return sumSeconds;
    }

    void add(long deadline) {
        if (deadline != NO_DEADLINE) {
            count++;
            sumSeconds += cappedSeconds(deadline);
            earliest = Math.min(earliest, deadline);
            earliestAfterPass = Math.min(earliestAfterPass, deadline);
        }
    }

    void remove(long deadline) {
        if (deadline != NO_DEADLINE) {
            count--;
            sumSeconds -= cappedSeconds(deadline);
        }
    }

    /** False only if no key is due. */
    boolean mayHaveDue(long now) {
        return earliest < now;
    }

    /** Draws the next sample of due entries. The caller must remove them all. */
    void sampleDue(long now, List<byte[]> due) {
        if (pruneAt == 0) {
            earliestAfterPass = NEVER;
        }
        for (int i = 0; i < SEGMENTS_PER_SAMPLE && due.size() < DUE_PER_SAMPLE; i++) {
            Segment segment = directory.at(pruneAt);
            if (segment.earliest() < now) {
                segment = directory.ownedAt(pruneAt);
                segment.collectDue(now, due);
            }
            earliestAfterPass = Math.min(earliestAfterPass, segment.earliest());
            pruneAt = (pruneAt & -segment.span()) + segment.span();
            if (pruneAt == Table.END) {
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
