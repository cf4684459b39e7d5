package dev.olivine.storage.value;

import dev.olivine.storage.Element;

/**
 * A walk over members of a hash, set or sorted set, which must not change meanwhile. It starts
 * before the first. Each part of a member is read only if it is asked for, into a view that the
 * next member reuses.
 */
public abstract class MemberCursor {
    static final int UNKNOWN_POSITION = -1;

    final MemberCollection members;

    /** The current member's {@linkplain MemberCollection place}. */
    int place;

    private final boolean skipsDueFields;
    private final Element name = new Element();

    MemberCursor(MemberCollection members) {
        this.members = members;
        this.skipsDueFields = members.mayHaveDueFields();
    }

    /** Moves to the next member, or returns false if there is none. */
    public final boolean next() {
        while (advance()) {
            if (!skipsDueFields || !members.isDue(place)) {
                return true;
            }
        }
        return false;
    }

    public final Element name() {
        members.readName(place, name);
        return name;
    }

    /** Returns a field's value. */
    public final Element value() {
        members.readValue(place, members.element);
        return members.element;
    }

    /** Returns the score of a sorted set's member. Any other counts as 1. */
    public double score() {
        return members.scoreAt(place);
    }

    /** Returns a field's deadline, or {@link Entry#NO_DEADLINE}. */
    public final long deadline() {
        return members.deadlineAt(place);
    }

    /** Returns the member as an object that outlasts the walk. */
    public final Member member() {
        return members.memberAt(place, name().bytes());
    }

    /** Sets {@link #place} to the next member, due or not, or returns false if there is none. */
    abstract boolean advance();

    /** Returns the position of the name's hash, if it is known without hashing. */
    int position() {
        return UNKNOWN_POSITION;
    }

    /** Returns true if the walk passes only members that a collection has. */
    boolean isKnownToBeIn(MemberCollection collection) {
        return false;
    }

    /** Walks a stretch of a compact form. */
    static final class OfIndexes extends MemberCursor {
        private final int step;
        private int remaining;

        OfIndexes(MemberCollection members, int from, int to, boolean descending) {
            super(members);
            step = descending ? -1 : 1;
            remaining = to - from;
            place = MemberCollection.placeOfIndex(descending ? to : from - 1);
        }

        @Override
        boolean advance() {
            place += step;
            return remaining-- > 0;
        }
    }

    /** Walks the members of a compact form that are known to be in another collection too. */
    static final class OfShared extends MemberCursor {
        private final MemberCollection other;
        private final int[] indexes;
        private int next;

        OfShared(MemberCollection members, MemberCollection other, int[] indexes) {
            super(members);
            this.other = other;
            this.indexes = indexes;
        }

        @Override
        boolean advance() {
            if (next == indexes.length) {
                return false;
            }
            place = MemberCollection.placeOfIndex(indexes[next++]);
            return true;
        }

        @Override
        @SuppressWarnings("ReferenceEquality")
        boolean isKnownToBeIn(MemberCollection collection) {
            return collection == other;
        }
    }

    /** Shows whichever member its owner points it at. */
    static final class OfPlace extends MemberCursor {
        OfPlace(MemberCollection members) {
            super(members);
        }

        @Override
        boolean advance() {
            return false;
        }
    }
}
