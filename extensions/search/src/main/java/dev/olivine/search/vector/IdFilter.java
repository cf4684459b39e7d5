package dev.olivine.search.vector;

import java.util.Arrays;
import java.util.BitSet;
import java.util.PrimitiveIterator;

/** The documents that a query may return. It may name some that have no vector. */
public interface IdFilter {
    /** Returns about how many ids there are, which decides only how the index searches. */
    int count();

    /** Returns whether the document may be returned. */
    boolean contains(int id);

    /** Returns each id once, in any order. */
    PrimitiveIterator.OfInt ids();

    /** Returns a view of a bit set. */
    static IdFilter of(BitSet ids) {
        return new IdFilter() {
            @Override
            public int count() {
                return ids.cardinality();
            }

            @Override
            public boolean contains(int id) {
                return ids.get(id);
            }

            @Override
            public PrimitiveIterator.OfInt ids() {
                return ids.stream().iterator();
            }
        };
    }

    /** Returns a view of the first {@code count} ids of an ascending array. */
    static IdFilter ofSorted(int[] ids, int count) {
        return new IdFilter() {
            @Override
            public int count() {
                return count;
            }

            @Override
            public boolean contains(int id) {
                return Arrays.binarySearch(ids, 0, count, id) >= 0;
            }

            @Override
            public PrimitiveIterator.OfInt ids() {
                return Arrays.stream(ids, 0, count).iterator();
            }
        };
    }
}
