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
 * SCAN on a cluster's node, which walks the groups that it leads in turn.
 *
 * <p>From its low bits up, a cursor holds a position in a group, that group's number, and a tag for
 * the set of groups that the walk began with. A walk cannot go on over another set, or on another
 * node, without missing keys, so such a cursor is refused. It has 53 bits, which is what clients in
 * JavaScript and Lua can keep in a number.
 */
final class GroupScan {
    private static final int GROUP_BITS = Integer.numberOfTrailingZeros(ClusterSettings.MAX_GROUPS);
    private static final int TAG_SHIFT = KeySearch.CURSOR_BITS + GROUP_BITS;
    private static final int TAGS = 1 << (53 - TAG_SHIFT);
    private static final int MAX_KNOWN_SETS = 64;

    /** The sets of groups that have been walked. Guarded by the locks of all shards. */
    private final Map<List<Integer>, Long> numbers = new HashMap<>();

    private long nextNumber;

    /**
     * Takes one step of a walk, and returns the next cursor.
     *
     * @param salt differs from one process to the next, as the order of keys does
     * @param step scans a group from a cursor of its own, and returns the next
     */
    long advance(
            List<Database> led, long cursor, long salt, ToLongBiFunction<Database, Long> step) {
        long tag = Math.floorMod(salt + numberOf(led), TAGS);
        if (cursor != 0 && cursor >>> TAG_SHIFT != tag) {
            throw CommandException.error(
                    "invalid cursor: this node does not lead the slots that the scan began with."
                            + " Read CLUSTER SLOTS again, and start over on every primary");
        }
        long position = cursor & ((1L << TAG_SHIFT) - 1);
        for (Database db : led) {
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

    private long numberOf(List<Database> led) {
        List<Integer> set = led.stream().map(Database::index).toList();
        if (numbers.size() == MAX_KNOWN_SETS && !numbers.containsKey(set)) {
            numbers.clear();
        }
        return numbers.computeIfAbsent(set, _ -> nextNumber++);
    }
}
