package dev.olivine.storage;

import org.jspecify.annotations.Nullable;

import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Predicate;

/**
 * A sorted set, in the order of score and then of name. Every range is a pair of ranks.
 *
 * <p>As in Valkey, only a paged one tells minus zero from zero, and the two are equal in its order.
 */
public final class SortedSetValue extends Members {
    private boolean expectsPages;

    SortedSetValue(Source source) {
        super(source, Type.SORTED_SET);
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
        write(member, Scores.encode(score), Entry.NO_DEADLINE);
    }

    /** The rank of a member that is here. */
    public int rank(Member member) {
        return countWhile(other -> precedes(other, member.score(), member.name()));
    }

    /** How many members have a lower score, or with {@code orEqual} no higher one. */
    public int countBelow(double score, boolean orEqual) {
        return countWhile(member -> member.score() < score || (orEqual && member.score() == score));
    }

    /** The same by name, which has a meaning only if all scores are equal. */
    public int countBelow(Bytes name, boolean orEqual) {
        return countWhile(member -> member.name().compareTo(name) < (orEqual ? 1 : 0));
    }

    @Override
    public Iterator<Member> iterator() {
        return range(0, size(), false);
    }

    /** The members from one rank up to but not including another, from either end of those. */
    public Iterator<Member> range(int from, int to, boolean descending) {
        Tree tree = tree();
        if (tree == null) {
            List<Member> members = packed().subList(from, to);
            return (descending ? members.reversed() : members).iterator();
        }
        Walk walk = new Walk(tree.root(), from, to, descending);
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
        } else if (paged instanceof Dictionary dictionary) {
            beginEdit();
            dictionary.removeRange(from, to, this::hashed);
            endEdit();
        } else {
            splice(2 * from, 2 * (to - from));
        }
    }

    @Override
    boolean packs(int size, Bytes member, Bytes score) {
        return fitsPack(size, member.length()) && !isMinusZero(Scores.decode(score));
    }

    @Override
    int placeInPack(int formerRank, Bytes member, Bytes score) {
        int rank = countWhile(other -> precedes(other, Scores.decode(score), member));
        return formerRank >= 0 && formerRank < rank ? rank - 1 : rank;
    }

    private boolean fitsPack(int members, int nameLength) {
        Packing.Limit limit = db().packing().sortedSet();
        return !expectsPages && members <= limit.elements() && nameLength <= limit.bytes();
    }

    private static boolean isMinusZero(double score) {
        return Double.compare(score, -0.0) == 0;
    }

    private static boolean precedes(Member member, double score, Bytes name) {
        return member.score() < score
                || (member.score() == score && member.name().compareTo(name) < 0);
    }

    /** Takes a test that holds of every member up to some rank, and of none after. */
    private int countWhile(Predicate<Member> below) {
        Tree tree = tree();
        if (tree != null) {
            return tree.root().rank(packed -> below.test(Member.of(packed)) ? -1 : 1);
        }
        List<Member> members = packed();
        int rank = 0;
        while (rank < members.size() && below.test(members.get(rank))) {
            rank++;
        }
        return rank;
    }

    private @Nullable Tree tree() {
        return paged instanceof Dictionary dictionary ? dictionary.tree : null;
    }
}
