package dev.olivine.storage.value;

import dev.olivine.storage.table.BTreeCursor;
import dev.olivine.storage.table.SegmentDirectory;
import dev.olivine.storage.table.TableCursor;

import org.jspecify.annotations.Nullable;

import java.util.function.DoublePredicate;

/**
 * A walk over members of a {@link LargeMemberTable}. Their entries lie anywhere in its slabs, and
 * reading them one by one would wait for each cache miss in turn. So it takes addresses a batch at
 * a time, and touches all their entries first.
 */
abstract class LargeMemberCursor extends MemberCursor {
    private static final int BATCH = 16;

    final int[] addresses;
    int at = -1;
    private final LargeMemberTable table;
    private int count;

    /** The reads are summed here, or the compiler would remove them. */
    int digest;

    LargeMemberCursor(MemberCollection members, LargeMemberTable table, int capacity) {
        super(members);
        this.table = table;
        this.addresses = new int[capacity];
    }

    /** Puts the next addresses into {@link #addresses}, and returns how many, or 0 at the end. */
    abstract int fill();

    @Override
    final boolean advance() {
        if (++at >= count) {
            at = 0;
            count = fill();
            digest = table.touchEntries(addresses, count);
            if (count == 0) {
                return false;
            }
        }
        place = addresses[at];
        return true;
    }

    /** Walks in no particular order. */
    static final class OfTable extends LargeMemberCursor {
        private final TableCursor slots;
        private final @Nullable LargeMemberTable filter;
        private final int[] positions = new int[BATCH + TableCursor.RUN_SLOTS];

        /** With a filter, it leaves out most of the members which that table lacks. */
        OfTable(
                MemberCollection members,
                LargeMemberTable table,
                @Nullable LargeMemberTable filter) {
            super(members, table, BATCH + TableCursor.RUN_SLOTS);
            this.slots = new TableCursor(table.directory);
            this.filter = filter;
        }

        @Override
        int fill() {
            int count = 0;
            while (count < BATCH && slots.hasNext()) {
                int end = slots.next(addresses, positions, count);
                count = filter == null ? end : keepLikely(filter.directory, count, end);
            }
            return count;
        }

        @Override
        int position() {
            return positions[at];
        }

        private int keepLikely(SegmentDirectory other, int from, int to) {
            int kept = from;
            for (int i = from; i < to; i++) {
                int position = positions[i];
                addresses[kept] = addresses[i];
                positions[kept] = position;
                kept += other.at(position).mayHold(position);
            }
            return kept;
        }
    }

    /** Walks a stretch of a sorted set. */
    static final class OfTree extends LargeMemberCursor {
        private final BTreeCursor rows;

        OfTree(MemberCollection members, LargeMemberTable table, BTreeCursor rows) {
            super(members, table, Math.min(rows.remaining(), BATCH));
            this.rows = rows;
        }

        @Override
        int fill() {
            int count = 0;
            for (; count < addresses.length && rows.remaining() > 0; rows.advance()) {
                addresses[count++] = rows.number();
            }
            return count;
        }
    }

    /** Walks a sorted set up to a score, and reads only the members whose scores pass a filter. */
    static final class OfScores extends LargeMemberCursor {
        private final BTreeCursor rows;
        private final long endKey;
        private final DoublePredicate filter;

        OfScores(
                MemberCollection members,
                LargeMemberTable table,
                BTreeCursor rows,
                double end,
                DoublePredicate filter) {
            super(members, table, BATCH);
            this.rows = rows;
            this.endKey = ScoreEncoding.sortKey(end);
            this.filter = filter;
        }

        @Override
        int fill() {
            int count = 0;
            for (;
                    count < BATCH && rows.remaining() > 0 && rows.sortKey() < endKey;
                    rows.advance()) {
                if (filter.test(ScoreEncoding.ofSortKey(rows.sortKey()))) {
                    addresses[count++] = rows.number();
                }
            }
            return count;
        }
    }
}
