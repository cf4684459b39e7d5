package dev.olivine.cluster.raft;

import java.time.Duration;

/**
 * Tells whether a copy keeps up with its leader: whether it applies, within a limit, what the
 * leader says that it has applied. One thread feeds it, and any may ask.
 */
final class FollowerLag {
    private final long limitNanos;
    private long target = Long.MAX_VALUE;
    private long targetNanos;
    private volatile long reachedNanos;
    private volatile boolean reached;

    FollowerLag(Duration limit) {
        this.limitNanos = limit.toNanos();
    }

    void note(long leaderIndex, long appliedIndex, long nowNanos) {
        boolean expired = target == Long.MAX_VALUE || nowNanos - targetNanos > limitNanos;
        boolean arrived = appliedIndex >= leaderIndex || (!expired && appliedIndex >= target);
        if (arrived) {
            reachedNanos = nowNanos;
            reached = true;
        }
        if (arrived || expired) {
            target = leaderIndex;
            targetNanos = nowNanos;
        }
    }

    /**
     * Returns whether the copy has reached a leader's index within the limit. That is false without
     * a leader.
     */
    boolean keepsUp(long nowNanos) {
        return reached && nowNanos - reachedNanos <= limitNanos;
    }
}
