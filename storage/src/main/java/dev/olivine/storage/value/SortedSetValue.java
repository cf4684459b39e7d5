package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.table.BTreeCursor;
import dev.olivine.storage.table.CompactCollection;
import dev.olivine.storage.table.CountedBTree;
import dev.olivine.storage.table.EntryLayout;

import org.jspecify.annotations.Nullable;

import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * A sorted set, in the order of score and then of name. Every range is a pair of ranks.
 *
 * <p>As in Valkey, only a paged one tells minus zero from zero, and the two are equal in its order.
 */
public final class SortedSetValue extends MemberCollection {
    /** What a score takes in a pack, with its length. */
    private static final int SCORE_BYTES = 1 + Double.BYTES;

    /** Where a member is in the pack, or would be. */
    private record Spot(int rank, int place) {}

    private boolean expectsPages;

    public SortedSetValue(Source source) {
        super(source, ValueType.SORTED_SET);
    }

    @Override
    public String encoding() {
        return paged == null ? "listpack" : "skiplist";
    }

    /** Skips the packed form if it could not hold so many members, or a name so long. */
    public void expect(int members, int nameLength) {
        expectsPages = !fitsPack(members, nameLength);
    }

    /** As {@link #put}, but a set that stays packed takes minus zero as zero. */
    public void add(Bytes member, double score) {
        boolean dropsSign =
                isMinusZero(score)
                        && paged == null
                        && fitsPack(size() + (get(member) == null ? 1 : 0), member.length());
        put(member, dropsSign ? 0 : score);
    }

    /** Sets a member's score, which must be a number. */
    public void put(Bytes member, double score) {
        write(member, ScoreEncoding.encode(score), Entry.NO_DEADLINE);
    }

    /** The rank of a member that is here. */
    public int rank(Member member) {
        return countBelow(member.score(), name -> name.compareTo(member.name()) < 0);
    }

    /** How many members have a lower score, or with {@code orEqual} no higher one. */
    public int countBelow(double score, boolean orEqual) {
        return countBelow(score, _ -> orEqual);
    }

    /** The same by name, which has a meaning only if all scores are equal. */
    public int countBelow(Bytes name, boolean orEqual) {
        int least = orEqual ? 1 : 0;
        CountedBTree tree = tree();
        if (tree != null) {
            return tree.root().rank(other -> EntryLayout.compareKey(other, name) < least ? -1 : 1);
        }
        int rank = 0;
        for (int at = CompactCollection.FIRST;
                at < pack.end();
                at = pack.after(at) + SCORE_BYTES, rank++) {
            if (pack.stringAt(at).compareTo(name) >= least) {
                break;
            }
        }
        return rank;
    }

    @Override
    public Iterator<Member> iterator() {
        return range(0, size(), false);
    }

    /** The members from one rank up to but not including another, from either end of those. */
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
                Member member = Member.of(walk.current());
                walk.advance();
                return member;
            }
        };
    }

    /** Removes the members from one rank up to but not including another. */
    public void removeRange(int from, int to) {
        if (from == to) {
            return;
        } else if (paged instanceof LargeMemberTable dictionary) {
            if (beginSmallEdit()) {
                BTreeCursor doomed =
                        new BTreeCursor(
                                Objects.requireNonNull(dictionary.tree).root(), from, to, false);
                for (; doomed.remaining() > 0; doomed.advance()) {
                    undoByPutting(doomed.current());
                }
            }
            dictionary.removeRange(from, to, this::hashed);
            endEdit();
        } else {
            splice(pack.placeOf(2 * from), 2 * (to - from));
        }
    }

    @Override
    boolean packs(int size, Bytes member, Bytes score) {
        return fitsPack(size, member.length()) && !isMinusZero(ScoreEncoding.decode(score));
    }

    @Override
    int placeFor(int former, Bytes member, Bytes score) {
        return seek(ScoreEncoding.decode(score), name -> name.compareTo(member) < 0).place();
    }

    private boolean fitsPack(int members, int nameLength) {
        CompactLimits.Limit limit = store().compactLimits().sortedSet();
        return !expectsPages && members <= limit.elements() && nameLength <= limit.bytes();
    }

    private static boolean isMinusZero(double score) {
        return Double.compare(score, -0.0) == 0;
    }

    /** How many members have a lower score, or that score and a name that {@code comesFirst}. */
    private int countBelow(double score, Predicate<Bytes> comesFirst) {
        CountedBTree tree = tree();
        if (tree == null) {
            return seek(score, comesFirst).rank();
        }
        return tree.root()
                .rank(
                        other -> {
                            double its = ScoreEncoding.of(other);
                            boolean tied = its == score;
                            return (tied ? comesFirst.test(EntryLayout.key(other)) : its < score)
                                    ? -1
                                    : 1;
                        });
    }

    /** Passes those same members in the pack. */
    private Spot seek(double score, Predicate<Bytes> comesFirst) {
        Bytes bytes = pack.bytes();
        int rank = 0;
        int at = CompactCollection.FIRST;
        for (; at < pack.end(); rank++) {
            int next = pack.after(at) + SCORE_BYTES;
            double its = ScoreEncoding.endingAt(bytes.array(), bytes.offset() + next);
            if (its > score || (its == score && !comesFirst.test(pack.stringAt(at)))) {
                break;
            }
            at = next;
        }
        return new Spot(rank, at);
    }

    private @Nullable CountedBTree tree() {
        return paged instanceof LargeMemberTable dictionary ? dictionary.tree : null;
    }
}
