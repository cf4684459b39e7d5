package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;
import dev.olivine.storage.table.CopyOnWriteToken;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;

/**
 * A long list: an array of {@link ListPage}s, none of them empty, with free slots at both ends.
 *
 * <p>A fork shares the pages, and each version copies a page before its first change to it. Every
 * change to a page lies between {@link #open}, which takes it off the totals, and {@link #count},
 * which adds it again.
 */
final class LargeList implements LargeValue {
    private static final int MIN_ROW = 4;

    /** A shorter list keeps no spare page, which would add too much to its size. */
    private static final int MIN_PAGES_FOR_SPARE = 16;

    /** An element's page in the row, and its index there. */
    private record ElementPlace(int page, int index) {}

    private CopyOnWriteToken token = new CopyOnWriteToken();
    private ListPage[] row = new ListPage[MIN_ROW];
    private int first = MIN_ROW / 2;
    private int end = first;
    private int size;
    private long pageBytes;

    /**
     * The page that last left an end. A queue uses it for its next one, or the collector would have
     * to move every page into its old generation, and later free it there.
     */
    private @Nullable ListPage spare;

    @Override
    public int size() {
        return size;
    }

    @Override
    public long heapBytes() {
        return 80 + 4L * row.length + pageBytes + (spare == null ? 0 : spare.ownBytes());
    }

    @Override
    public long discardedBytes() {
        return token.discardedBytes;
    }

    @Override
    public LargeList fork() {
        token = token.successor();
        spare = null;
        LargeList copy = new LargeList();
        copy.row = row.clone();
        copy.first = first;
        copy.end = end;
        copy.size = size;
        copy.pageBytes = pageBytes;
        return copy;
    }

    void set(int index, Bytes element) {
        ElementPlace place = find(index);
        ListPage page = open(place.page());
        token.discardedBytes += page.get(place.index()).length();
        page.set(place.index(), element);
        count(page, 1);
    }

    /** Inserts a copy of an element so that it has this index. */
    void insert(int index, Bytes element) {
        if (size == 0 || (index == size && row[end - 1].isFull())) {
            addPage(end, size == 0 ? new ListPage(token) : successorOf(row[end - 1]));
            trim(end - 2);
        } else if (index == 0 && row[first].isFull()) {
            addPage(first, successorOf(row[first]));
            trim(first + 1);
        }
        if (index == size) {
            insertAt(end - 1, row[end - 1].size(), element);
        } else if (index == 0) {
            insertAt(first, 0, element);
        } else {
            if (row[find(index).page()].isFull()) {
                split(find(index).page());
            }
            ElementPlace place = find(index);
            insertAt(place.page(), place.index(), element);
        }
    }

    /** Removes the elements from one end. */
    void drop(boolean fromHead, int count) {
        for (int left = count; left > 0; ) {
            int at = fromHead ? first : end - 1;
            int taken = Math.min(left, row[at].size());
            if (taken == row[at].size()) {
                token.discardedBytes += row[at].longBytes();
                retire(row[at]);
                keepAsSpare(row[at]);
                closeGap(at, at + 1);
            } else {
                ListPage page = open(at);
                long before = page.longBytes();
                page.drop(fromHead, taken);
                token.discardedBytes += before - page.longBytes();
                count(page, 1);
            }
            left -= taken;
        }
    }

    /** Removes up to so many equal elements, nearest to one end first, and returns how many. */
    int remove(Bytes element, boolean fromHead, long limit) {
        int before = size;
        int step = fromHead ? 1 : -1;
        int at = fromHead ? first : end - 1;
        int kept = at;
        for (; at >= first && at < end && before - size < limit; at += step) {
            ListPage page = without(at, element, fromHead, limit - (before - size));
            ListPage previous = kept == (fromHead ? first : end - 1) ? null : row[kept - step];
            if (page.size() == 0) {
                retire(page);
            } else if (previous != null && previous.size() + page.size() <= ListPage.SLOTS / 2) {
                row[kept - step] = fromHead ? joined(previous, page) : joined(page, previous);
            } else {
                row[kept] = page;
                kept += step;
            }
        }
        closeGap(fromHead ? kept : at + 1, fromHead ? at : kept + 1);
        return before - size;
    }

    void read(int index, Element element) {
        ElementPlace place = find(index);
        row[place.page()].read(place.index(), element);
    }

    /** Returns a walk over the elements from an index on, or back from it. */
    ListCursor cursor(int index, int count, boolean backwards) {
        ElementPlace start = count == 0 ? new ElementPlace(first, 0) : find(index);
        return new ListCursor(count, backwards) {
            private int page = start.page();
            private int at = start.index();

            @Override
            void advance() {
                if (at == row[page].size()) {
                    page++;
                    at = 0;
                } else if (at < 0) {
                    at = row[--page].size() - 1;
                }
                row[page].read(at, element);
                at += step;
            }
        };
    }

    private ElementPlace find(int index) {
        int afterFirst = index - row[first].size();
        if (afterFirst < 0) {
            return new ElementPlace(first, index);
        }
        // A list that has changed only at its ends has full pages between them.
        if (size - row[first].size() - row[end - 1].size() == (end - first - 2) * ListPage.SLOTS) {
            return new ElementPlace(
                    first + 1 + afterFirst / ListPage.SLOTS, afterFirst % ListPage.SLOTS);
        }
        boolean fromHead = index < size / 2;
        int page = fromHead ? first : end - 1;
        int rest = fromHead ? index : size - 1 - index;
        for (; rest >= row[page].size(); page += fromHead ? 1 : -1) {
            rest -= row[page].size();
        }
        return new ElementPlace(page, fromHead ? rest : row[page].size() - 1 - rest);
    }

    private ListPage successorOf(ListPage full) {
        ListPage page = full.successor(token, spare);
        spare = null;
        return page;
    }

    @SuppressWarnings("ReferenceEquality")
    private void keepAsSpare(ListPage retired) {
        spare = retired.token == token && end - first >= MIN_PAGES_FOR_SPARE ? retired : null;
        if (spare != null) {
            spare.clear();
        }
    }

    private void insertAt(int at, int index, Bytes element) {
        ListPage page = open(at);
        page.insert(index, element);
        count(page, 1);
    }

    /** Frees the spare space of a page that is no longer at an end, and so will not grow. */
    @SuppressWarnings("ReferenceEquality")
    private void trim(int at) {
        if (at >= first && row[at].token == token) {
            ListPage page = open(at);
            page.trim();
            count(page, 1);
        }
    }

    private void split(int at) {
        ListPage full = row[at];
        retire(full);
        row[at] = copied(full, 0, ListPage.SLOTS / 2);
        count(row[at], 1);
        addPage(at + 1, copied(full, ListPage.SLOTS / 2, ListPage.SLOTS));
    }

    /** Removes up to {@code limit} equal elements from the page at an index, and returns it. */
    private ListPage without(int at, Bytes element, boolean fromHead, long limit) {
        ListPage page = row[at];
        int removed = 0;
        for (int kept = 0; kept < page.size() && removed < limit; ) {
            int index = fromHead ? kept : page.size() - 1 - kept;
            if (page.holds(index, element)) {
                page = open(at);
                long before = page.longBytes();
                page.remove(index);
                token.discardedBytes += before - page.longBytes();
                count(page, 1);
                removed++;
            } else {
                kept++;
            }
        }
        if (removed > 0 && at != first && at != end - 1) {
            trim(at);
        }
        return page;
    }

    private ListPage joined(ListPage left, ListPage right) {
        ListPage page = copied(left, 0, left.size());
        for (int i = 0; i < right.size(); i++) {
            page.take(right, i);
        }
        retire(left);
        retire(right);
        count(page, 1);
        return page;
    }

    private ListPage copied(ListPage page, int from, int to) {
        ListPage copy = new ListPage(token);
        for (int i = from; i < to; i++) {
            copy.take(page, i);
        }
        copy.trim();
        return copy;
    }

    /** Adds a page before the one at an index of the row. */
    private void addPage(int before, ListPage page) {
        int offset = before - first;
        if (offset == 0 ? first == 0 : end == row.length) {
            centreRow();
        }
        if (offset == 0) {
            first--;
        } else {
            int at = first + offset;
            System.arraycopy(row, at, row, at + 1, end++ - at);
        }
        row[first + offset] = page;
        count(page, 1);
    }

    /** Takes a stretch out of the row, by moving the shorter side. */
    private void closeGap(int from, int to) {
        int gap = to - from;
        if (gap == 0) {
            return;
        } else if (from - first < end - to) {
            System.arraycopy(row, first, row, first + gap, from - first);
            Arrays.fill(row, first, first + gap, null);
            first += gap;
        } else {
            System.arraycopy(row, to, row, from, end - to);
            Arrays.fill(row, end - gap, end, null);
            end -= gap;
        }
        if (row.length > 8 * (end - first + MIN_ROW)) {
            centreRow();
        }
    }

    private void centreRow() {
        int pages = end - first;
        ListPage[] centred = new ListPage[2 * pages + MIN_ROW];
        System.arraycopy(row, first, centred, (centred.length - pages) / 2, pages);
        row = centred;
        first = (centred.length - pages) / 2;
        end = first + pages;
    }

    /** Returns the page at an index of the row, to be changed and then {@link #count}ed again. */
    @SuppressWarnings("ReferenceEquality")
    private ListPage open(int at) {
        ListPage page = row[at];
        if (page.token == token) {
            count(page, -1);
        } else {
            retire(page);
            row[at] = copied(page, 0, page.size());
        }
        return row[at];
    }

    /**
     * Takes a page off the totals as it leaves the list. Its long elements may move to another
     * page.
     */
    @SuppressWarnings("ReferenceEquality")
    private void retire(ListPage page) {
        count(page, -1);
        token.discardedBytes += page.token == token ? 0 : page.ownBytes();
    }

    /** Adds a page to the totals, or with -1 takes it off. */
    private void count(ListPage page, int sign) {
        size += sign * page.size();
        pageBytes += sign * (page.ownBytes() + page.longBytes());
    }
}
