package dev.olivine.storage.table;

import dev.olivine.storage.Bytes;

import java.util.function.IntFunction;

/**
 * A place in the order of a {@link CountedBTree}.
 *
 * @param sortKey compared with each row's as a signed number, which settles most comparisons
 * @param ties compares the place with a row that has the same sort key
 */
public record TreeProbe(long sortKey, Ties ties) {
    /** The order among rows with one sort key. */
    public interface Ties {
        /** Below zero if the row comes before the place, and zero if it is at it. */
        int compare(BTreeNode node, int index);
    }

    /** Returns the place of a key among entries that are in the order of their keys' bytes. */
    public static TreeProbe ofKey(Bytes key, IntFunction<PackedEntry> entries) {
        long prefix = 0;
        for (int i = 0; i < Long.BYTES; i++) {
            prefix = prefix << Byte.SIZE | (i < key.length() ? key.at(i) : 0);
        }
        return new TreeProbe(
                prefix + Long.MIN_VALUE,
                (node, index) -> entries.apply(node.number(index)).compareKey(key));
    }

    /** Returns the place just after this one, where no row can be. */
    public TreeProbe after() {
        return new TreeProbe(sortKey, (node, index) -> ties.compare(node, index) <= 0 ? -1 : 1);
    }
}
