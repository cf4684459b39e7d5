package dev.olivine.storage.compact;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;
import dev.olivine.storage.ValueType;

/** A small sorted set. Its records are in order, so a member's index is its rank. */
public final class CompactSortedSet extends MemberRecords {
    public CompactSortedSet() {
        super(true);
    }

    public double score(int index) {
        return TaggedValue.readScore(array, valueAt(index));
    }

    /**
     * Adds a member or changes its score.
     *
     * @param former the index that it has now, or -1
     */
    public void put(int former, Element member, double score) {
        int index = placeOf(member, score);
        int size = TaggedValue.sizeOfScore(score);
        int at =
                beginRecord(
                        former, former >= 0 && former < index ? index - 1 : index, member, size, 0);
        TaggedValue.writeScore(array, at, score);
        endEdit();
    }

    /** Returns how many members have a lower score, or with {@code orEqual} no higher one. */
    public int countBelow(double score, boolean orEqual) {
        int low = 0;
        for (int high = count; low < high; ) {
            int middle = (low + high) >>> 1;
            double its = score(middle);
            if (its < score || (orEqual && its == score)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Returns how many members come before the first with a higher name, or an equal one. */
    public int countBelow(Bytes name, boolean orEqual) {
        // Scores may differ, and then names are in no order that halving could rely on.
        if (count > 0 && score(0) == score(count - 1)) {
            return firstNotBelow(name, orEqual, 0, count);
        }
        int index = 0;
        while (index < count && firstNotBelow(name, orEqual, index, index + 1) > index) {
            index++;
        }
        return index;
    }

    @Override
    ValueType type() {
        return ValueType.SORTED_SET;
    }

    /** Returns how many members come before one with this name and score. */
    private int placeOf(Element member, double score) {
        // Loads, stored results and timestamps arrive in order.
        if (count == 0 || score(count - 1) < score) {
            return count;
        }
        int low = countBelow(score, false);
        return score(low) == score
                ? firstNotBelow(member.bytes(), false, low, countBelow(score, true))
                : low;
    }

    /** Searches a stretch of members that are in the order of their names. */
    private int firstNotBelow(Bytes name, boolean orEqual, int from, int to) {
        Element its = new Element();
        int low = from;
        for (int high = to; low < high; ) {
            int middle = (low + high) >>> 1;
            readName(middle, its);
            if (its.bytes().compareTo(name) < (orEqual ? 1 : 0)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
