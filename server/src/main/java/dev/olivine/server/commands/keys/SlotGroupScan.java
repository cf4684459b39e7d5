package dev.olivine.server.commands.keys;

import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.keyspace.KeySearch;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongBiFunction;

/**
 * Runs SCAN on a cluster node, by scanning each slot group that the node leads in turn.
 *
 * <p>From its low bits up, a cursor holds a position within a group, that group's number, and a tag
 * that identifies the set of groups with which the scan began. A scan cannot continue over a
 * different set, or on another node, without missing keys, so a cursor with the wrong tag is
 * refused. A cursor has 53 bits, the most that a JavaScript or Lua number holds exactly.
 *
 * <p>The mutable fields are guarded by the locks of all shards, which SCAN holds while it runs.
 */
final class SlotGroupScan {
    private static final int GROUP_BITS = Integer.numberOfTrailingZeros(ClusterSettings.MAX_GROUPS);
    private static final int TAG_SHIFT = KeySearch.CURSOR_BITS + GROUP_BITS;
    private static final int TAGS = 1 << (53 - TAG_SHIFT);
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
     * @param step scans one group from a cursor within it, and returns that group's next cursor
     */
    long advance(
            List<Database> ledGroups,
            long cursor,
            long salt,
            ToLongBiFunction<Database, Long> step) {
        long tag = Math.floorMod(salt + numberOf(ledGroups), TAGS);
        if (cursor != 0 && cursor >>> TAG_SHIFT != tag) {
            throw CommandException.error(
                    "invalid cursor: this node does not lead the slots that the scan began with."
                            + " Read CLUSTER SLOTS again, and start over on every primary");
        }
        long position = cursor & ((1L << TAG_SHIFT) - 1);
        for (Database db : ledGroups) {
            long start = (long) db.index() << KeySearch.CURSOR_BITS;
            if (db.index() >= position >>> KeySearch.CURSOR_BITS) {
                long next = step.applyAsLong(db, Math.max(position - start, 0));
                if (next != 0) {
                    return (tag << TAG_SHIFT) + start + next;
                }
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
