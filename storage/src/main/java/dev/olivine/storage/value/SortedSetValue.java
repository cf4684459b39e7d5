package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.table.BTreeCursor;
import dev.olivine.storage.table.CompactCollection;
import dev.olivine.storage.table.CountedBTree;
import dev.olivine.storage.table.TreeProbe;

import org.jspecify.annotations.Nullable;

import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * A sorted set, in the order of score and then of name. Every range is a pair of ranks.
 *
 * <p>As in Valkey, only a large one tells minus zero from zero, and the two are equal in its order.
 */
public final class SortedSetValue extends MemberCollection {
    /** What a score takes in the compact form, with its length. */
    private static final int SCORE_BYTES = 1 + Double.BYTES;

    /** Where a member is in the compact form, or would be. */
    private record Spot(int rank, int place) {}

    private boolean expectsLarge;

    public SortedSetValue(Source source) {
        super(source, ValueType.SORTED_SET);
    }

    @Override
    public String encoding() {
        return large == null ? "listpack" : "skiplist";
    }

    /** Skips the compact form if it could not hold so many members, or a name so long. */
    public void expect(int members, int nameLength) {
        expectsLarge = !fitsCompact(members, nameLength);
    }

    /** As {@link #put}, but a set that stays compact takes minus zero as zero. */
    public void add(Bytes member, double score) {
        boolean dropsSign =
                isMinusZero(score)
                        && large == null
                        && fitsCompact(size() + (get(member) == null ? 1 : 0), member.length());
        put(member, dropsSign ? 0 : score);
    }

    /** Sets a member's score, which must be a number. */
    public void put(Bytes member, double score) {
        write(member, ScoreEncoding.encode(score), Entry.NO_DEADLINE);
    }

    /** Returns the rank of a member that is here. */
    public int rank(Member member) {
        return countBelow(member.score(), name -> name.compareTo(member.name()) < 0);
    }

    /** Returns how many members have a lower score, or with {@code orEqual} no higher one. */
    public int countBelow(double score, boolean orEqual) {
        return countBelow(score, _ -> orEqual);
    }

    /** Counts by name instead of by score, which has a meaning only if all scores are equal. */
    public int countBelow(Bytes name, boolean orEqual) {
        int least = orEqual ? 1 : 0;
        CountedBTree tree = tree();
        if (tree != null) {
            return tree.root().rankBy(byName(other -> other.compareTo(name) < least));
        }
        int rank = 0;
        for (int at = CompactCollection.FIRST;
                at < compact.end();
                at = compact.after(at) + SCORE_BYTES, rank++) {
            if (compact.stringAt(at).compareTo(name) >= least) {
                break;
            }
        }
        return rank;
    }

    @Override
    public Iterator<Member> iterator() {
        return range(0, size(), false);
    }

    /**
     * Returns the members from one rank up to but not including another, from either end of those.
     */
    public Iterator<Member> range(int from, int to, boolean descending) {
        CountedBTree tree = tree();
        if (tree == null) {
            List<Member> members = packed(from, to);
            return (descending ? members.reversed() : members).iterator();
        }
        BTreeCursor walk = new BTreeCursor(tree.root(), from, to, descending);
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return walk.remaining() > 0;
            }

            @Override
            public Member next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                Member member = Member.of(members().entry(walk.number()));
                walk.advance();
                return member;
            }
        };
    }

    /** Removes the members from one rank up to but not including another. */
    public void removeRange(int from, int to) {
        if (from == to) {
            return;
        } else if (large instanceof LargeMemberTable members) {
            if (beginSmallEdit()) {
                BTreeCursor toRemove =
                        new BTreeCursor(
                                Objects.requireNonNull(members.tree).root(), from, to, false);
                for (; toRemove.remaining() > 0; toRemove.advance()) {
                    undoByPutting(members.entry(toRemove.number()));
                }
            }
            members.removeRange(from, to);
            endEdit();
        } else {
            splice(compact.placeOf(2 * from), 2 * (to - from));
        }
    }

    @Override
    boolean staysCompact(int size, Bytes member, Bytes score) {
        return fitsCompact(size, member.length()) && !isMinusZero(ScoreEncoding.decode(score));
    }

    @Override
    int placeFor(int former, Bytes member, Bytes score) {
        return seek(ScoreEncoding.decode(score), name -> name.compareTo(member) < 0).place();
    }

    private boolean fitsCompact(int members, int nameLength) {
        CompactLimits.Limit limit = store().compactLimits().sortedSet();
        return !expectsLarge && members <= limit.elements() && nameLength <= limit.bytes();
    }

    private static boolean isMinusZero(double score) {
        return Double.compare(score, -0.0) == 0;
    }

    /**
     * Returns how many members have a lower score, or that score and a name that {@code
     * comesFirst}.
     */
    private int countBelow(double score, Predicate<Bytes> comesFirst) {
        CountedBTree tree = tree();
        if (tree == null) {
            return seek(score, comesFirst).rank();
        }
        return tree.root().rank(new TreeProbe(ScoreEncoding.sortKey(score), byName(comesFirst)));
    }

    private TreeProbe.Ties byName(Predicate<Bytes> comesFirst) {
        LargeMemberTable members = members();
        return (node, index) -> comesFirst.test(members.entry(node.number(index)).key()) ? -1 : 1;
    }

    private LargeMemberTable members() {
        return (LargeMemberTable) Objects.requireNonNull(large);
    }

    /**
     * Walks the compact form past the members that {@link #countBelow(double, Predicate)} counts.
     */
    private Spot seek(double score, Predicate<Bytes> comesFirst) {
        Bytes bytes = compact.bytes();
        int rank = 0;
        int at = CompactCollection.FIRST;
        for (; at < compact.end(); rank++) {
            int next = compact.after(at) + SCORE_BYTES;
            double its = ScoreEncoding.endingAt(bytes.array(), bytes.offset() + next);
            if (its > score || (its == score && !comesFirst.test(compact.stringAt(at)))) {
                break;
            }
            at = next;
        }
        return new Spot(rank, at);
    }

    private @Nullable CountedBTree tree() {
        return large instanceof LargeMemberTable members ? members.tree : null;
    }
}
