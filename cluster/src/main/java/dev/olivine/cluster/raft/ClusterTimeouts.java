package dev.olivine.cluster.raft;

import java.time.Duration;

/**
 * Every wait of a node, as a multiple of {@code cluster-election-timeout}.
 *
 * <p>A Ratis follower sleeps for a random timeout and then asks whether it has heard nothing for
 * that long, so it may notice a dead leader only after twice {@link #longestElection}.
 */
public record ClusterTimeouts(Duration election) {
    /** How often a node looks over its groups, and the unit of its other counts. */
    public static final Duration TICK = Duration.ofMillis(100);

    public Duration longestElection() {
        return times(1.6);
    }

    /**
     * How long a request waits for a leader, or to learn whether its write was committed. The
     * default is under Jedis's timeout of two seconds.
     */
    public Duration request() {
        return times(3.6);
    }

    /** How long a group may lack a leader before its requests are refused without a wait. */
    public Duration outage() {
        return times(6);
    }

    /** How long another node may take to answer a call. */
    public Duration call() {
        return times(6);
    }

    /** How long a node may be silent before clients are no longer sent to it. */
    public Duration silence() {
        return times(2);
    }

    /** How long a leader may fail to commit anything, whatever the cause, before it steps down. */
    public Duration stall() {
        return times(10);
    }

    /** How long to wait before a failed change of leader or voters is tried again. */
    public Duration retryDelay() {
        return times(4);
    }

    private Duration times(double factor) {
        return Duration.ofMillis((long) (election.toMillis() * factor));
    }
}
