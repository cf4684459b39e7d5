package dev.olivine.server.commands.keys;

import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.keyspace.KeySearch;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs SCAN on a cluster node, by scanning each slot group that the node leads in turn.
 *
 * <p>From its low bits up, a cursor holds a position within a group, that group's rank among those
 * that the node leads, and a tag that identifies the set of groups with which the scan began. A
 * scan cannot continue over a different set, or on another node, without missing keys, so a cursor
 * with the wrong tag is refused. A cursor has 31 bits, as on a single server.
 *
 * <p>The mutable fields are guarded by the locks of all shards, which SCAN holds while it runs.
 */
final class SlotGroupScan {
    /** Scans one group from a cursor of so many bits, and returns that group's next cursor. */
    interface GroupScanStep {
        long scan(Database group, long cursor, int cursorBits);
    }

    private static final int TAG_BITS = 10;
    private static final int TAGS = 1 << TAG_BITS;
    private static final int TAG_SHIFT = KeySearch.CURSOR_BITS - TAG_BITS;
    private static final int MAX_KNOWN_SETS = 64;

    /**
     * The number given to each set of groups that has been scanned, from which its tag is derived.
     */
    private final Map<List<Integer>, Long> numbers = new HashMap<>();

    private long nextNumber;

    /**
     * Runs one SCAN call, and returns the next cursor.
     *
     * @param ledGroups the groups that this node leads
     * @param salt a number that differs between processes, as the order of keys does
     */
    long advance(List<Database> ledGroups, long cursor, long salt, GroupScanStep step) {
        long tag = Math.floorMod(salt + numberOf(ledGroups), TAGS);
        if (cursor != 0 && cursor >>> TAG_SHIFT != tag) {
            throw CommandException.error(
                    "invalid cursor: this node does not lead the slots that the scan began with."
                            + " Read CLUSTER SLOTS again, and start over on every primary");
        }
        long position = cursor & ((1L << TAG_SHIFT) - 1);
        int bits =
                TAG_SHIFT
                        - (Integer.SIZE
                                - Integer.numberOfLeadingZeros(Math.max(ledGroups.size() - 1, 0)));
        for (long rank = position >>> bits; rank < ledGroups.size(); rank++) {
            long start = rank << bits;
            long next = step.scan(ledGroups.get((int) rank), Math.max(position - start, 0), bits);
            if (next != 0) {
                return (tag << TAG_SHIFT) + start + next;
            }
        }
        return 0;
    }

    private long numberOf(List<Database> ledGroups) {
        List<Integer> set = ledGroups.stream().map(Database::index).toList();
        if (numbers.size() == MAX_KNOWN_SETS && !numbers.containsKey(set)) {
            numbers.clear();
        }
        return numbers.computeIfAbsent(set, _ -> nextNumber++);
    }
}
