package dev.olivine.storage.keyspace;

import static dev.olivine.storage.Key.POSITION_BITS;

import dev.olivine.storage.Key;
import dev.olivine.storage.KeyRange;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.table.BTreeCursor;
import dev.olivine.storage.table.TableSegment;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.HashValue;
import dev.olivine.storage.value.MemberCursor;
import dev.olivine.storage.value.OrderedMerge;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;

/**
 * Finds a database's live keys without knowing their names. Every shard must be locked, and the
 * database must not change while a result is in use.
 *
 * <p>Ranges need the key index. If {@link Keyspace#buildIndex} has not built it, they do so here,
 * with every other client waiting.
 */
public final class KeySearch {
    /**
     * The number of bits that a SCAN cursor uses. Some clients parse it as a signed 32-bit number.
     */
    public static final int CURSOR_BITS = 31;

    /**
     * The bits of a place in the keyspace: a shard, and a position in it. A cursor leaves out the
     * lowest.
     */
    private static final int PLACE_BITS =
            Integer.numberOfTrailingZeros(Keyspace.SHARDS) + POSITION_BITS;

    private static final int SCAN_STEP_SLOTS = 8;

    /** Bounds a SCAN call over slots that are empty or hold due keys. */
    private static final int SCAN_STEPS_PER_KEY = 10;

    /** The most keys that a scan of a range looks at for each that it finds. */
    private static final int MAX_VISITS_PER_MATCH = 16;

    private static final int RANDOM_KEY_DRAWS = 100;

    private final LockedKeyspace locked;
    private final int database;
    private final Shard[] shards;
    private long visited;

    KeySearch(LockedKeyspace locked, int database) {
        this.locked = locked;
        this.database = database;
        this.shards = locked.allShards();
    }

    /** Returns the entries in a range, in the order of their keys. */
    public Iterator<Entry> range(KeyRange range, boolean descending) {
        KeyIndexBuilder.complete(locked);
        List<OrderedMerge.TableOrder> sources = new ArrayList<>();
        for (Shard shard : shards) {
            KeyTable table = shard.table(database);
            if (table != null) {
                sources.add(
                        new OrderedMerge.TableOrder(
                                table.order().root(), table::entry, table::bodyOf));
            }
        }
        return new OrderedMerge(sources, range, descending, this::isGone, locked.values);
    }

    /**
     * Takes an ordered snapshot of the database, which reads values on disk from the given
     * supplier.
     */
    public OrderedSnapshot orderedSnapshot(ValueSupplier values) {
        KeyIndexBuilder.complete(locked);
        return new OrderedSnapshot(locked, database, values);
    }

    /**
     * Visits about {@code count} keys from a cursor on. A walk from 0 back to 0 meets every key in
     * the range that exists throughout exactly once, and may meet keys outside it.
     *
     * @return the next cursor: a shard and a position in it, or 0 at the end
     */
    public long scan(long cursor, long count, KeyRange range, Consumer<Entry> visitor) {
        return scan(cursor, CURSOR_BITS, count, range, visitor);
    }

    /** The same with a shorter cursor, which can stop at fewer places. */
    public long scan(
            long cursor, int cursorBits, long count, KeyRange range, Consumer<Entry> visitor) {
        int step = 1 << (PLACE_BITS - cursorBits);
        boolean narrowed = !range.equals(KeyRange.ALL);
        if (narrowed) {
            KeyIndexBuilder.complete(locked);
        }
        visited = 0;
        long at = cursor >>> cursorBits == 0 ? cursor * step : 1L << PLACE_BITS;
        long steps = 0;
        while (at >>> POSITION_BITS < shards.length) {
            KeyTable table = shards[(int) (at >>> POSITION_BITS)].table(database);
            int position = (int) at & (Key.END_POSITION - 1);
            BTreeCursor walk = narrowed && table != null ? table.order().walk(range) : null;
            if (table == null || (walk != null && walk.remaining() == 0)) {
                at += Key.END_POSITION - position;
            } else if (at % step == 0
                    && (visited >= count || steps++ / SCAN_STEPS_PER_KEY >= count)) {
                return at / step;
            } else if (walk != null && walk.remaining() < table.size() / MAX_VISITS_PER_MATCH) {
                at +=
                        scanSparse(
                                        table,
                                        walk,
                                        position,
                                        step,
                                        Math.max(count - visited, 1),
                                        visitor)
                                - position;
            } else {
                int reach = Math.clamp(count - visited, SCAN_STEP_SLOTS, TableSegment.MAX_SLOTS);
                at +=
                        table.directory
                                        .at(position)
                                        .visit(
                                                position,
                                                reach,
                                                step,
                                                (segment, slot) ->
                                                        visit(
                                                                table,
                                                                segment.address(slot),
                                                                visitor))
                                - position;
            }
        }
        return 0;
    }

    /** Draws a key of any of some databases, or returns null if they have none. */
    public static @Nullable Entry random(List<Database> databases) {
        Entry chosen = null;
        long total = 0;
        for (Database db : databases) {
            KeySearch search = db.search();
            long size = db.size();
            Entry entry = search.random(size);
            if (entry != null) {
                total += size;
                chosen =
                        chosen == null || search.locked.keyspace.random.nextLong(total) < size
                                ? entry
                                : chosen;
            }
        }
        return chosen;
    }

    /** Draws a key, or returns null if there is none. */
    public @Nullable Entry random() {
        return random(locked.database(database).size());
    }

    private @Nullable Entry random(long size) {
        for (int draw = 0; draw < RANDOM_KEY_DRAWS && size > 0; draw++) {
            Entry entry = draw(locked.keyspace.random.nextLong(size));
            if (!isGone(entry)) {
                return entry;
            }
        }
        // Nearly every key is due, so take the first that is not.
        List<Entry> found = new ArrayList<>();
        long cursor = 0;
        do {
            cursor = scan(cursor, SCAN_STEP_SLOTS, KeyRange.ALL, found::add);
        } while (cursor != 0 && found.isEmpty());
        return found.isEmpty() ? null : found.getFirst();
    }

    /**
     * A cursor is a number, so it cannot name a place in the order. Instead each call goes through
     * all of a table's keys in the range, and takes those in the next share of the positions.
     */
    private int scanSparse(
            KeyTable table,
            BTreeCursor walk,
            int from,
            int step,
            long wanted,
            Consumer<Entry> visitor) {
        long shares = Math.clamp(walk.remaining() / wanted, 1, MAX_VISITS_PER_MATCH);
        int to =
                (int)
                        Math.min(
                                (from + Math.ceilDiv(Key.END_POSITION, shares) + step - 1) & -step,
                                Key.END_POSITION);
        for (; walk.remaining() > 0; walk.advance()) {
            int position = locked.keyspace.key(table.entry(walk.number()).key()).position();
            if (position >= from && position < to) {
                visit(table, walk.number(), visitor);
            }
        }
        return to;
    }

    private void visit(KeyTable table, int address, Consumer<Entry> visitor) {
        Entry entry = table.show(address, locked.values);
        if (!isGone(entry)) {
            visitor.accept(entry);
            visited++;
        }
    }

    /** Returns whether a key is due, or is a hash whose fields all are. */
    private boolean isGone(Entry entry) {
        if (locked.isDue(entry.packed())) {
            return true;
        }
        if (entry.type() != ValueType.HASH
                || !(entry.collection() instanceof HashValue hash)
                || !hash.hasDeadlines()) {
            return false;
        }
        for (MemberCursor field = hash.cursor(); field.next(); ) {
            if (!locked.isDue(field.deadline())) {
                return false;
            }
        }
        return true;
    }

    private Entry draw(long rank) {
        long rest = rank;
        for (Shard shard : shards) {
            KeyTable table = shard.table(database);
            if (table != null) {
                if (rest < table.size()) {
                    return table.show(
                            table.directory.random(locked.keyspace.random), locked.values);
                }
                rest -= table.size();
            }
        }
        throw new IllegalArgumentException("no key has rank " + rank);
    }
}
