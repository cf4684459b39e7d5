package dev.olivine.storage.stream;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.table.ArraySizes;
import dev.olivine.storage.table.BTreeCursor;
import dev.olivine.storage.table.BTreeNode;
import dev.olivine.storage.table.CopyOnWriteToken;
import dev.olivine.storage.table.CountedBTree;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;
import java.util.List;

/**
 * The entries of a stream: a {@link CountedBTree} of {@link StreamPage}s, none of them empty.
 *
 * <p>A stream grows at one end and is trimmed at the other, so those two pages are edited in place,
 * once they are known to be in no fork. Any other change makes a new page.
 */
@SuppressWarnings("ReferenceEquality") // A page is its identity.
public final class StreamEntries {
    /** A change may copy a page, so no setting can raise this. A larger entry has its own page. */
    private static final int MAX_PAGE_BYTES = 64 * 1024;

    private CopyOnWriteToken token;
    private CountedBTree pages;
    private long length;
    private long pageBytes;
    private StreamId first = StreamId.MIN;
    private StreamId last = StreamId.MIN;

    /** The last page, if it takes more entries. */
    private byte @Nullable [] tail;

    /** As in Valkey, entries that were deleted still fill their page. */
    private int addedToTail;

    private boolean tailIsShared;

    /** The first page, if that is in no fork. */
    private byte @Nullable [] ownHead;

    public StreamEntries(CopyOnWriteToken token) {
        this(token, new CountedBTree(token, true));
    }

    private StreamEntries(CopyOnWriteToken token, CountedBTree pages) {
        this.token = token;
        this.pages = pages;
    }

    public StreamEntries fork(CopyOnWriteToken originalToken, CopyOnWriteToken forkToken) {
        StreamEntries copy =
                new StreamEntries(forkToken, StreamRecords.fork(pages, originalToken, forkToken));
        token = originalToken;
        ownHead = null;
        tailIsShared = true;
        copy.length = length;
        copy.pageBytes = pageBytes;
        copy.first = first;
        copy.last = last;
        copy.tail = tail;
        copy.addedToTail = addedToTail;
        copy.tailIsShared = true;
        return copy;
    }

    public long length() {
        return length;
    }

    public int pageCount() {
        return pages.root().size();
    }

    public long heapBytes() {
        return pages.heapBytes() + pageBytes;
    }

    /** {@link StreamId#MIN} if there is no entry, as is {@link #last}. */
    public StreamId first() {
        return first;
    }

    public StreamId last() {
        return last;
    }

    public StreamCursor range(StreamId low, StreamId high, boolean backwards) {
        BTreeNode root = pages.root();
        int end = Math.min(root.rank(StreamRecords.probe(high)) + 1, root.size());
        BTreeCursor walk =
                new BTreeCursor(root, root.rank(StreamRecords.probe(low)), end, backwards);
        return new StreamCursor(walk, low, high, backwards);
    }

    public StreamCursor page(int index) {
        BTreeCursor walk = new BTreeCursor(pages.root(), index, index + 1, false);
        return new StreamCursor(walk, StreamId.MIN, StreamId.MAX, false);
    }

    /** Takes an ID above that of every entry, and of every one that was {@link #remove}d. */
    public void append(StreamId id, List<Bytes> fields, CompactLimits.Limit limit) {
        byte[] page = tail;
        boolean sharesNames = page != null && StreamPage.sharesNames(page, fields);
        int size = StreamPage.sizeOf(fields, sharesNames);
        if (page == null || isFull(page, size, limit)) {
            page = startPage(id, fields);
            sharesNames = true;
        } else if (StreamPage.end(page) + StreamPage.maxEntryBytes(size) > page.length) {
            int needed = StreamPage.end(page) + StreamPage.maxEntryBytes(size);
            page = replace(page, Arrays.copyOf(page, needed + needed / 2));
        } else if (tailIsShared) {
            page = replace(page, page.clone());
        }
        StreamPage.append(page, id, fields, sharesNames);
        addedToTail++;
        last = id;
        if (length++ == 0) {
            first = id;
        }
    }

    /** Removes an entry that is here. */
    public void remove(StreamId id) {
        byte[] page = StreamRecords.at(pages, pages.root().rank(StreamRecords.probe(id)));
        if (StreamPage.count(page) == 1) {
            pages.remove(StreamRecords.probe(StreamRecords.id(page)));
            discard(page);
        } else {
            StreamPage reader = new StreamPage(page);
            int from = reader.position();
            while (reader.next() && reader.isBefore(id)) {
                from = reader.position();
            }
            replace(page, StreamPage.without(page, from, reader.position()));
        }
        length--;
        if (id.equals(first)) {
            first = edge(false);
        }
        if (id.equals(last)) {
            last = edge(true);
        }
    }

    /**
     * How many of the first entries a rule removes. It takes a step for each page of them.
     *
     * @param keep the number of entries that must stay
     * @param below entries from this ID on must stay
     * @param wholePages whether only whole pages may be removed
     * @param limit the most entries to remove
     */
    public long excess(long keep, @Nullable StreamId below, boolean wholePages, long limit) {
        long most = Math.min(length - keep, limit);
        if (most <= 0) {
            return 0;
        } else if (below == null && (!wholePages || most == length)) {
            return most;
        }
        long count = 0;
        for (BTreeCursor walk = walk(); walk.remaining() > 0; walk.advance()) {
            byte[] page = walk.record();
            boolean reachesBound = below != null && !StreamRecords.id(page).isBefore(below);
            if (reachesBound || count + StreamPage.count(page) > most) {
                StreamPage reader = new StreamPage(page);
                while (!wholePages && count < most && reader.next() && reader.isBefore(below)) {
                    count++;
                }
                break;
            }
            count += StreamPage.count(page);
        }
        return count;
    }

    /** Removes so many of the first entries. */
    public void dropFirst(long count) {
        length -= count;
        if (length == 0) {
            token.discardedBytes += heapBytes();
            pages = new CountedBTree(token, true);
            pageBytes = 0;
            tail = null;
            ownHead = null;
            first = StreamId.MIN;
            last = StreamId.MIN;
            return;
        }
        long left = count;
        int wholePages = 0;
        BTreeCursor walk = walk();
        for (; StreamPage.count(walk.record()) <= left; walk.advance(), wholePages++) {
            left -= StreamPage.count(walk.record());
            discard(walk.record());
        }
        byte[] head = walk.record();
        pages.removeRange(0, wholePages);
        if (left > 0) {
            if (head != ownHead) {
                head = replace(head, head.clone());
                ownHead = head;
            }
            StreamPage.dropFirst(head, (int) left);
        }
        StreamPage reader = new StreamPage(head);
        reader.next();
        first = reader.id();
    }

    /**
     * Lowers the last page's bound to its last entry, so that the IDs of removed entries can be
     * appended again.
     */
    public void forgetRemoved() {
        byte[] page = length == 0 ? null : StreamRecords.at(pages, pageCount() - 1);
        if (page != null && !StreamRecords.id(page).equals(last)) {
            byte[] tight = page.clone();
            StreamRecords.setId(tight, last);
            pages.remove(StreamRecords.probe(StreamRecords.id(page)));
            replace(page, tight);
        }
    }

    private boolean isFull(byte[] page, int entryBytes, CompactLimits.Limit limit) {
        long maxBytes =
                limit.bytes() == 0 ? MAX_PAGE_BYTES : Math.min(limit.bytes(), MAX_PAGE_BYTES);
        return (long) StreamPage.end(page) + entryBytes >= maxBytes
                || (limit.elements() > 0 && addedToTail >= limit.elements());
    }

    private byte[] startPage(StreamId id, List<Bytes> fields) {
        int likelyBytes = 0;
        byte[] full = tail;
        if (full != null && StreamPage.count(full) > 1) {
            likelyBytes = StreamPage.maxEntryBytes(StreamPage.end(full));
            replace(full, Arrays.copyOf(full, StreamPage.end(full)));
        }
        byte[] page = StreamPage.blank(id, fields, likelyBytes);
        StreamRecords.put(pages, page);
        pageBytes += bytesOf(page);
        tail = page;
        tailIsShared = false;
        addedToTail = 0;
        return page;
    }

    /**
     * Stores a page in place of an old one. It must sort where the old one does, unless that was
     * removed.
     */
    private byte[] replace(byte[] old, byte[] page) {
        boolean isTail = old == tail;
        discard(old);
        StreamRecords.put(pages, page);
        pageBytes += bytesOf(page);
        if (isTail) {
            tail = page;
            tailIsShared = false;
        }
        return page;
    }

    private void discard(byte[] page) {
        pageBytes -= bytesOf(page);
        token.discardedBytes += bytesOf(page);
        if (page == tail) {
            tail = null;
        }
        if (page == ownHead) {
            ownHead = null;
        }
    }

    private StreamId edge(boolean backwards) {
        StreamCursor cursor = range(StreamId.MIN, StreamId.MAX, backwards);
        return cursor.next() ? cursor.id() : StreamId.MIN;
    }

    private BTreeCursor walk() {
        return new BTreeCursor(pages.root(), 0, pageCount(), false);
    }

    private static long bytesOf(byte[] page) {
        return ArraySizes.heapBytes(page.length);
    }
}
