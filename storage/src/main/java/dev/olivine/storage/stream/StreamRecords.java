package dev.olivine.storage.stream;

import dev.olivine.storage.StreamId;
import dev.olivine.storage.table.BTreeCursor;
import dev.olivine.storage.table.BTreeNode;
import dev.olivine.storage.table.CopyOnWriteToken;
import dev.olivine.storage.table.CountedBTree;
import dev.olivine.storage.table.EntryComparator;
import dev.olivine.storage.table.EntryComparator.Probe;

import org.jspecify.annotations.Nullable;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Function;

/**
 * What the {@link CountedBTree}s of a stream hold: arrays that begin with a row of 64-bit numbers.
 */
final class StreamRecords {
    /** The heap of an empty tree, which already has one node. */
    static final int TREE_BYTES = 32 + BTreeNode.HEAP_BYTES;

    /** An ID takes two of a record's numbers. */
    static final int ID_WIDTH = 2;

    /** For records that begin with an ID. */
    static final EntryComparator BY_ID =
            new EntryComparator() {
                @Override
                public Probe probeFor(byte[] record) {
                    return probe(id(record));
                }

                @Override
                public byte[] boundFor(byte[] record) {
                    return Arrays.copyOf(record, ID_WIDTH * Long.BYTES);
                }
            };

    private static final VarHandle LONG =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private StreamRecords() {}

    /** Returns an order of small records that are never edited, and so can be their own bounds. */
    static EntryComparator orderedBy(Function<byte[], Probe> place) {
        return new EntryComparator() {
            @Override
            public Probe probeFor(byte[] record) {
                return place.apply(record);
            }

            @Override
            public byte[] boundFor(byte[] record) {
                return record;
            }
        };
    }

    static long get(byte[] record, int index) {
        return (long) LONG.get(record, index * Long.BYTES);
    }

    static void set(byte[] record, int index, long value) {
        LONG.set(record, index * Long.BYTES, value);
    }

    static StreamId id(byte[] record) {
        return new StreamId(get(record, 0), get(record, 1));
    }

    static void setId(byte[] record, StreamId id) {
        set(record, 0, id.millis());
        set(record, 1, id.sequence());
    }

    static Probe probe(StreamId id) {
        return record -> StreamId.compare(get(record, 0), get(record, 1), id);
    }

    /** Returns the place just after another, where no record can be. */
    static Probe after(Probe place) {
        return record -> place.compare(record) <= 0 ? -1 : 1;
    }

    static byte @Nullable [] find(CountedBTree tree, Probe place) {
        BTreeNode node = tree.root();
        while (!node.isLeaf()) {
            node = node.children[node.childFor(place)];
        }
        int found = node.search(place);
        return found < 0 ? null : node.items[found];
    }

    static byte[] at(CountedBTree tree, int rank) {
        return new BTreeCursor(tree.root(), rank, rank + 1, false).current();
    }

    /** Returns the records from one place up to and including another. */
    static BTreeCursor between(CountedBTree tree, Probe first, Probe last) {
        BTreeNode root = tree.root();
        return new BTreeCursor(root, root.rank(first), root.rank(after(last)), false);
    }

    /** Gives a tree one new token, and returns a copy that shares its nodes under another. */
    static CountedBTree fork(
            CountedBTree tree, CopyOnWriteToken originalToken, CopyOnWriteToken forkToken) {
        tree.switchToken(originalToken);
        return tree.copyFor(forkToken);
    }
}
