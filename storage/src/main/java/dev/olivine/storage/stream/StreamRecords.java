package dev.olivine.storage.stream;

import dev.olivine.storage.StreamId;
import dev.olivine.storage.table.BTreeCursor;
import dev.olivine.storage.table.BTreeNode;
import dev.olivine.storage.table.CopyOnWriteToken;
import dev.olivine.storage.table.CountedBTree;
import dev.olivine.storage.table.TreeProbe;

import org.jspecify.annotations.Nullable;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * What the {@link CountedBTree}s of a stream hold: arrays that begin with a row of 64-bit numbers.
 */
final class StreamRecords {

    /** An ID takes two of a record's numbers. */
    static final int ID_WIDTH = 2;

    private static final VarHandle LONG =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private StreamRecords() {}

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

    /** Returns the place of an ID among records that begin with one. */
    static TreeProbe probe(StreamId id) {
        return new TreeProbe(0, (node, index) -> compare(node.record(index), id));
    }

    static int compare(byte[] record, StreamId id) {
        return StreamId.compare(get(record, 0), get(record, 1), id);
    }

    /** Puts a record that begins with an ID into a tree of such. */
    static void put(CountedBTree tree, byte[] record) {
        tree.put(probe(id(record)), 0, record);
    }

    static byte @Nullable [] find(CountedBTree tree, TreeProbe place) {
        BTreeNode node = tree.root().leafFor(place);
        int found = node.search(place);
        return found < 0 ? null : node.record(found);
    }

    static byte[] at(CountedBTree tree, int rank) {
        return new BTreeCursor(tree.root(), rank, rank + 1, false).record();
    }

    /** Returns the records from one place up to and including another. */
    static BTreeCursor between(CountedBTree tree, TreeProbe first, TreeProbe last) {
        BTreeNode root = tree.root();
        return new BTreeCursor(root, root.rank(first), root.rank(last.after()), false);
    }

    /** Gives a tree one new token, and returns a copy that shares its nodes under another. */
    static CountedBTree fork(
            CountedBTree tree, CopyOnWriteToken originalToken, CopyOnWriteToken forkToken) {
        tree.switchToken(originalToken);
        return tree.copyFor(forkToken);
    }
}
