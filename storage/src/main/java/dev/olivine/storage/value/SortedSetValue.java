package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.Element;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.compact.CompactSortedSet;
import dev.olivine.storage.table.BTreeCursor;
import dev.olivine.storage.table.BTreeNode;
import dev.olivine.storage.table.TreeProbe;

import org.jspecify.annotations.Nullable;

import java.util.Objects;
import java.util.function.DoublePredicate;

/**
 * A sorted set, in the order of score and then of name. Every range is a pair of ranks.
 *
 * <p>As in Valkey, only one whose encoding is "skiplist" tells minus zero from zero, and the two
 * are equal in its order.
 */
public final class SortedSetValue extends MemberCollection {
    private final CompactSortedSet packed;
    private @Nullable Bytes encodedScore;
    private boolean expectsLarge;
    private boolean expectsLongName;

    SortedSetValue() {
        super(ValueType.SORTED_SET, new CompactSortedSet());
        packed = (CompactSortedSet) compact;
    }

    @Override
    public String encoding() {
        return large == null && !packed.hasLongStrings() ? "listpack" : "skiplist";
    }

    /** Picks the encoding as if so many members, and a name so long, had been added already. */
    public void expect(int members, int nameLength) {
        CompactLimits.Limit limit = store().compactLimits().sortedSet();
        expectsLarge = members > limit.elements();
        expectsLongName = nameLength > limit.bytes();
    }

    /** Returns a member's score, or NaN if it is not here. */
    public double score(Bytes member) {
        int place = find(member);
        return place == NOWHERE ? Double.NaN : scoreAt(place);
    }

    /** Sets a member's score, which must be a number. A "listpack" takes minus zero as zero. */
    public void add(Bytes member, double score) {
        var _ = find(member);
        addSought(score);
    }

    /** As {@link #add}, for the member whose {@link #score} was last asked for. */
    public void addSought(double score) {
        if (large != null || !addToCompact(soughtIndex, sought, score)) {
            addSoughtToTable(score);
        }
    }

    /** Adds the member that another collection's cursor is at, with its score. */
    public void add(MemberCursor other) {
        Element name = other.name();
        if (large != null || !addToCompact(packed.find(name), name, other.score())) {
            addToTable(name.bytes(), other.score());
        }
    }

    /** As {@link #add}, but minus zero makes the set large, so that it is kept. */
    public void put(Bytes member, double score) {
        if (isMinusZero(score)) {
            addToTable(member, score);
        } else {
            add(member, score);
        }
    }

    /** Returns how many members come before one, or -1 if it is not here. */
    public int rank(Bytes member) {
        int place = find(member);
        return place != NOWHERE && large instanceof LargeMemberTable members
                ? members.rank(place)
                : indexOf(place);
    }

    /** Returns how many members have a lower score, or with {@code orEqual} no higher one. */
    public int countBelow(double score, boolean orEqual) {
        if (!(large instanceof LargeMemberTable members)) {
            return packed.countBelow(score, orEqual);
        }
        // No row has a sort key between this one and the next.
        long sortKey = ScoreEncoding.sortKey(score) + (orEqual ? 1 : 0);
        return rootOf(members).rank(new TreeProbe(sortKey, (_, _) -> 1));
    }

    /** Counts by name instead of by score, which has a meaning only if all scores are equal. */
    public int countBelow(Bytes name, boolean orEqual) {
        if (!(large instanceof LargeMemberTable members)) {
            return packed.countBelow(name, orEqual);
        }
        int least = orEqual ? 1 : 0;
        return rootOf(members)
                .rankBy(
                        (node, row) ->
                                members.entry(node.number(row)).compareKey(name) < least ? -1 : 1);
    }

    @Override
    public MemberCursor cursor() {
        return cursor(0, size(), false);
    }

    /** Returns a walk from one rank up to but not including another, from either end of those. */
    public MemberCursor cursor(int from, int to, boolean descending) {
        return large instanceof LargeMemberTable members
                ? new LargeMemberCursor.OfTree(
                        this, members, new BTreeCursor(rootOf(members), from, to, descending))
                : new MemberCursor.OfIndexes(this, from, to, descending);
    }

    /**
     * Returns a walk from one score up to but not including another. It may leave out the members
     * whose scores fail a filter, which in a large set saves reading them.
     */
    public MemberCursor cursor(double start, double end, DoublePredicate filter) {
        int from = countBelow(start, false);
        if (large instanceof LargeMemberTable members) {
            BTreeCursor rows = new BTreeCursor(rootOf(members), from, size(), false);
            return new LargeMemberCursor.OfScores(this, members, rows, end, filter);
        }
        return cursor(from, countBelow(end, false), false);
    }

    /** Removes the members from one rank up to but not including another. */
    public void removeRange(int from, int to) {
        if (from == to) {
            return;
        } else if (to - from == size()) {
            clear();
        } else if (large instanceof LargeMemberTable members) {
            if (beginSmallEdit()) {
                for (MemberCursor removed = cursor(from, to, false); removed.next(); ) {
                    undoByPutting(members.entry(removed.place));
                }
            }
            members.removeRange(from, to);
            endEdit();
        } else {
            packed.remove(from, to);
        }
    }

    @Override
    void close() {
        super.close();
        expectsLarge = false;
        expectsLongName = false;
    }

    @Override
    double scoreAt(int place) {
        return large instanceof LargeMemberTable members
                ? ScoreEncoding.decode(members.entry(place).value())
                : packed.score(indexOf(place));
    }

    @Override
    Bytes tableValue(int place) {
        return ScoreEncoding.encode(scoreAt(place));
    }

    /** Returns false if the set would no longer be compact. */
    private boolean addToCompact(int former, Element member, double score) {
        CompactLimits.Limit limit = store().compactLimits().sortedSet();
        boolean isLong = expectsLongName || member.isLongerThan(limit.bytes());
        boolean keepsSign = isMinusZero(score) && (isLong || packed.hasLongStrings());
        boolean fits =
                !expectsLarge
                        && !keepsSign
                        && packed.count() + (former < 0 ? 1 : 0) <= limit.elements()
                        && packed.admits(member.maxLength(), isLong);
        if (fits) {
            packed.put(former, member, score);
        }
        return fits;
    }

    private void addToTable(Bytes member, double score) {
        var _ = find(member);
        addSoughtToTable(score);
    }

    private void addSoughtToTable(double score) {
        if (encodedScore == null) {
            encodedScore = ScoreEncoding.encode(score);
        }
        ScoreEncoding.write(score, encodedScore);
        putInTable(encodedScore, Entry.NO_DEADLINE);
    }

    private static boolean isMinusZero(double score) {
        return Double.compare(score, -0.0) == 0;
    }

    private static BTreeNode rootOf(LargeMemberTable members) {
        return Objects.requireNonNull(members.tree).root();
    }
}
