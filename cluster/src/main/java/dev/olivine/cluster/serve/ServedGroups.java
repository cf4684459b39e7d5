package dev.olivine.cluster.serve;

import dev.olivine.cluster.group.SlotGroup;
import dev.olivine.cluster.group.SlotGroups;
import dev.olivine.server.dispatch.api.CommandException;

import java.time.Duration;
import java.util.BitSet;

/**
 * The groups that one client has seen this node lead.
 *
 * <p>A command on the whole database has no slot, so no MOVED says that a group has left. A client
 * that still counts on this node for it would take a part of the keys for all of them.
 */
final class ServedGroups {
    /** After so long a client is taken to have learned of a change on another connection. */
    private static final Duration NOTICE_TIME = Duration.ofMinutes(1);

    private final SlotGroups groups;
    private final BitSet served = new BitSet();

    ServedGroups(SlotGroups groups) {
        this.groups = groups;
    }

    void add(int group) {
        served.set(group);
    }

    /** Forgets a group that the client has been redirected away from. */
    void remove(int group) {
        served.clear(group);
    }

    /** Throws, once, if this node has lately stopped leading any. Every shard must be locked. */
    void requireStillLed() {
        boolean lost = served.stream().anyMatch(this::isLatelyLost);
        served.clear();
        if (lost) {
            // Not TRYAGAIN or MOVED, after which clients send the command to one node only.
            throw CommandException.error(
                    "this node has stopped leading some of its slots. Read CLUSTER SLOTS again,"
                            + " and start over on every primary");
        }
    }

    private boolean isLatelyLost(int number) {
        SlotGroup group = groups.get(number);
        return group == null
                || (group.serving() == null
                        && System.nanoTime() - group.servingChangedNanos() < NOTICE_TIME.toNanos());
    }
}
