package dev.olivine.storage.value;

import static dev.olivine.storage.value.MemberCollection.NOWHERE;

import java.util.random.RandomGenerator;

/**
 * Walks over random members, each as likely as the next. None holds more than a few bytes for each
 * member of the collection, so a full server can still pop any number of them.
 */
final class RandomCursors {
    /** Up to this many distinct members are drawn and remembered, whatever their share. */
    private static final int FEW_MEMBERS = 16 * 1024;

    private RandomCursors() {}

    /** Returns up to so many members, none of them twice. */
    static MemberCursor distinct(MemberCollection members, long count) {
        int size = members.liveSize();
        if (count >= size) {
            return members.cursor();
        }
        // Most draws must find a new member, and remembering them must take little memory.
        boolean draws = size == members.size() && count <= size / (count <= FEW_MEMBERS ? 3 : 16);
        return draws
                ? new Distinct(members, (int) count)
                : new Selection(members, size, (int) count);
    }

    /** Returns so many members, which may repeat, or none if there is none. */
    static MemberCursor withRepeats(MemberCollection members, long count) {
        return new Repeating(members, members.isEmpty() ? 0 : count);
    }

    /** Draws with repeats. */
    private static final class Repeating extends MemberCursor {
        private static final int DRAWS_AMONG_DUE_FIELDS = 100;

        private final RandomGenerator random;
        private long remaining;

        /** The places of all live fields, once so many have expired that draws keep missing. */
        private int[] live = {};

        Repeating(MemberCollection members, long count) {
            super(members);
            random = members.randomGenerator();
            remaining = count;
        }

        @Override
        boolean advance() {
            if (remaining-- <= 0) {
                return false;
            }
            for (int draw = 0; live.length == 0 && draw < DRAWS_AMONG_DUE_FIELDS; draw++) {
                place = members.randomPlace(random);
                if (!members.isDue(place)) {
                    return true;
                }
            }
            if (live.length == 0) {
                listLiveFields();
            }
            place = live.length == 0 ? NOWHERE : live[random.nextInt(live.length)];
            return place != NOWHERE;
        }

        private void listLiveFields() {
            live = new int[members.liveSize()];
            MemberCursor all = members.cursor();
            for (int i = 0; all.next(); i++) {
                live[i] = all.place;
            }
        }
    }

    /** Draws until it finds a member that it has not had. */
    private static final class Distinct extends MemberCursor {
        private static final int MIXER = 0x9E37_79B9;

        private final RandomGenerator random;

        /** A hash table of the places so far, which is at most half full. */
        private final int[] seen;

        private int remaining;

        Distinct(MemberCollection members, int count) {
            super(members);
            random = members.randomGenerator();
            seen = new int[4 * Integer.highestOneBit(count)];
            remaining = count;
        }

        @Override
        boolean advance() {
            if (remaining-- <= 0) {
                return false;
            }
            do {
                place = members.randomPlace(random);
            } while (!remember());
            return true;
        }

        /** Returns whether the place is new. */
        private boolean remember() {
            int slot = (place * MIXER) >>> (Integer.numberOfLeadingZeros(seen.length) + 1);
            for (; seen[slot] != NOWHERE; slot = (slot + 1) & (seen.length - 1)) {
                if (seen[slot] == place) {
                    return false;
                }
            }
            seen[slot] = place;
            return true;
        }
    }

    /** Passes every member once, and takes each with the chance that is left (Knuth's method S). */
    private static final class Selection extends MemberCursor {
        private final RandomGenerator random;
        private final MemberCursor all;
        private int unseen;
        private int wanted;

        Selection(MemberCollection members, int size, int count) {
            super(members);
            random = members.randomGenerator();
            all = members.cursor();
            unseen = size;
            wanted = count;
        }

        @Override
        boolean advance() {
            while (wanted > 0 && all.next()) {
                if (random.nextInt(unseen--) < wanted) {
                    wanted--;
                    place = all.place;
                    return true;
                }
            }
            return false;
        }
    }
}
