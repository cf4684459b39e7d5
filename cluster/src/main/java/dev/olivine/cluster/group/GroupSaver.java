package dev.olivine.cluster.group;

import dev.olivine.cluster.raft.ClusterTimeouts;
import dev.olivine.cluster.raft.RaftReplica;

import java.io.IOException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;

/**
 * Does for one group what SAVE and BGREWRITEAOF ask. Afterwards its snapshot holds every write that
 * was acknowledged before, on a follower too. With no leader to ask, it saves all that this node
 * has.
 */
public final class GroupSaver {
    private static final Duration POLL = Duration.ofMillis(2);

    private final SlotGroups groups;
    private final IntFunction<OptionalLong> leadersLast;
    private final ClusterTimeouts timeouts;

    /**
     * Creates a saver. {@code leadersLast} asks a group's leader for the index of its last entry.
     */
    public GroupSaver(
            SlotGroups groups, IntFunction<OptionalLong> leadersLast, ClusterTimeouts timeouts) {
        this.groups = groups;
        this.leadersLast = leadersLast;
        this.timeouts = timeouts;
    }

    /**
     * Returns false if the copy is behind, or its leader is changing.
     *
     * @param rewrite whether to leave no file that holds what was deleted before
     */
    boolean save(SlotGroup group, boolean rewrite) throws IOException {
        OptionalLong last = leadersLast.apply(group.number());
        if (last.isPresent() && saveThrough(group, last.getAsLong(), rewrite)) {
            return true;
        }
        // Without a leader the keys are saved, but the old log stays, so a rewrite has failed.
        return leadersLast.apply(group.number()).isEmpty() && saveWithoutLeader(group) && !rewrite;
    }

    private boolean saveThrough(SlotGroup group, long index, boolean rewrite) throws IOException {
        RaftReplica replica = group.replica();
        if (!await(() -> group.holds(index) && !replica.guard().lacksEntries())) {
            return false;
        } else if (!rewrite) {
            return group.compact();
        }
        replica.closeSegment();
        long closedAt = replica.lastEntry().getIndex();
        if (!await(() -> group.holds(closedAt)) || !group.compact()) {
            return false;
        }
        // A follower that lacks even one entry of the deleted log is sent the whole snapshot.
        var _ = await(() -> replica.followers().slowestIndex() >= group.snapshotIndex());
        group.deleteHistory();
        return true;
    }

    private boolean saveWithoutLeader(SlotGroup group) throws IOException {
        if (group.saveWholeLog()) {
            return true;
        }
        groups.all().stream()
                .filter(other -> !other.leads() && !other.replica().keepsUp())
                .forEach(SlotGroup::unload);
        return group.saveWholeLog();
    }

    private boolean await(BooleanSupplier condition) {
        for (long polls = timeouts.call().dividedBy(POLL); polls > 0; polls--) {
            if (condition.getAsBoolean()) {
                return true;
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
        return false;
    }
}
