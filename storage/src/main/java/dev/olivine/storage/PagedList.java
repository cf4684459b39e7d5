package dev.olivine.storage;

import java.util.Arrays;
import java.util.Iterator;
import java.util.NoSuchElementException;

/**
 * A long list: a row of pages of elements, with room to grow at both ends of the row and of each.
 */
final class PagedList implements Paged {
    private static final int PAGE_SLOTS = 128;
    private static final int PAGE_BYTES = 64 + 4 * PAGE_SLOTS;
    private static final int MIN_ROW = 4;

    private static final class Page {
        final Owner owner;
        final byte[][] items;
        int from;
        int to;

        Page(Owner owner, byte[][] items, int from, int to) {
            this.owner = owner;
            this.items = items;
            this.from = from;
            this.to = to;
        }

        int size() {
            return to - from;
        }
    }

    /** An element's page in the row, and its slot there. */
    private record Place(int page, int slot) {}

    private Owner owner = new Owner();
    private Page[] row = new Page[MIN_ROW];
    private int first = MIN_ROW / 2;
    private int end = first;
    private int size;
    private long elementBytes;

    @Override
    public int size() {
        return size;
    }

    @Override
    public long heapBytes() {
        return 80 + 4L * row.length + (long) PAGE_BYTES * (end - first) + elementBytes;
    }

    @Override
    public long shedBytes() {
        return owner.shedBytes;
    }

    @Override
    public PagedList fork() {
        owner = owner.successor();
        PagedList copy = new PagedList();
        copy.row = row.clone();
        copy.first = first;
        copy.end = end;
        copy.size = size;
        copy.elementBytes = elementBytes;
        return copy;
    }

    void set(int index, byte[] element) {
        Place place = find(index);
        Page page = owned(place.page());
        forget(page.items[place.slot()]);
        page.items[place.slot()] = element;
        elementBytes += Packed.heapBytes(element);
    }

    /** Inserts an element so that it has this index. */
    void insert(int index, byte[] element) {
        if (index == size) {
            boolean full = size == 0 || row[end - 1].to == PAGE_SLOTS;
            Page last = full ? addPage(end, 0) : owned(end - 1);
            last.items[last.to++] = element;
        } else if (index == 0) {
            Page head = row[first].from == 0 ? addPage(first, PAGE_SLOTS) : owned(first);
            head.items[--head.from] = element;
        } else {
            insertInside(index, element);
        }
        size++;
        elementBytes += Packed.heapBytes(element);
    }

    /** Removes the elements from one end. */
    void drop(boolean fromHead, int count) {
        for (int left = count; left > 0; ) {
            int at = fromHead ? first : end - 1;
            int taken = Math.min(left, row[at].size());
            Page page = taken == row[at].size() ? row[at] : owned(at);
            int start = fromHead ? page.from : page.to - taken;
            for (int slot = start; slot < start + taken; slot++) {
                forget(page.items[slot]);
            }
            if (taken == page.size()) {
                removePage(at);
            } else {
                Arrays.fill(page.items, start, start + taken, null);
                page.from += fromHead ? taken : 0;
                page.to -= fromHead ? 0 : taken;
            }
            size -= taken;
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
            Page page = without(at, element, fromHead, limit - (before - size));
            Page previous = kept == (fromHead ? first : end - 1) ? null : row[kept - step];
            if (previous != null && previous.size() + page.size() <= PAGE_SLOTS / 2) {
                row[kept - step] = fromHead ? joined(previous, page) : joined(page, previous);
            } else if (page.size() > 0) {
                row[kept] = page;
                kept += step;
            }
        }
        closeGap(fromHead ? kept : at + 1, fromHead ? at : kept + 1);
        return before - size;
    }

    /** The elements from an index on, or back from it. */
    Iterator<Bytes> iterator(int index, int count, boolean backwards) {
        Place start = count == 0 ? new Place(first, 0) : find(index);
        return new Iterator<>() {
            private int page = start.page();
            private int slot = start.slot();
            private int left = count;

            @Override
            public boolean hasNext() {
                return left > 0;
            }

            @Override
            public Bytes next() {
                if (left-- <= 0) {
                    throw new NoSuchElementException();
                } else if (slot == row[page].to) {
                    slot = row[++page].from;
                } else if (slot < row[page].from) {
                    slot = row[--page].to - 1;
                }
                return Bytes.of(row[page].items[backwards ? slot-- : slot++]);
            }
        };
    }

    private Place find(int index) {
        if (index < size / 2) {
            int page = first;
            int rest = index;
            for (; rest >= row[page].size(); page++) {
                rest -= row[page].size();
            }
            return new Place(page, row[page].from + rest);
        }
        int page = end - 1;
        int rest = size - 1 - index;
        for (; rest >= row[page].size(); page--) {
            rest -= row[page].size();
        }
        return new Place(page, row[page].to - 1 - rest);
    }

    private void insertInside(int index, byte[] element) {
        Place place = find(index);
        Page page = owned(place.page());
        if (page.size() == PAGE_SLOTS) {
            Page upper = addPage(place.page() + 1, 0);
            upper.to = page.to = PAGE_SLOTS / 2;
            System.arraycopy(page.items, page.to, upper.items, 0, upper.to);
            Arrays.fill(page.items, page.to, PAGE_SLOTS, null);
            insertInside(index, element);
        } else if (page.to < PAGE_SLOTS) {
            int slot = place.slot();
            System.arraycopy(page.items, slot, page.items, slot + 1, page.to++ - slot);
            page.items[slot] = element;
        } else {
            System.arraycopy(
                    page.items, page.from, page.items, page.from - 1, place.slot() - page.from);
            page.from--;
            page.items[place.slot() - 1] = element;
        }
    }

    /** The page at an index of the row, less up to so many equal elements. */
    private Page without(int at, Bytes element, boolean fromHead, long limit) {
        Page page = row[at];
        long left = limit;
        int step = fromHead ? 1 : -1;
        int slot = fromHead ? page.from : page.to - 1;
        int kept = slot;
        for (int i = page.size(); i > 0; i--, slot += step) {
            byte[] item = page.items[slot];
            if (left > 0 && element.matches(item, 0, item.length)) {
                page = owned(at);
                forget(item);
                left--;
                size--;
            } else {
                if (kept != slot) {
                    page.items[kept] = item;
                }
                kept += step;
            }
        }
        if (kept != slot) {
            Arrays.fill(
                    page.items, fromHead ? kept : page.from, fromHead ? page.to : kept + 1, null);
            page.from = fromHead ? page.from : kept + 1;
            page.to = fromHead ? kept : page.to;
        }
        return page;
    }

    private Page joined(Page left, Page right) {
        Page page = new Page(owner, new byte[PAGE_SLOTS][], 0, left.size() + right.size());
        System.arraycopy(left.items, left.from, page.items, 0, left.size());
        System.arraycopy(right.items, right.from, page.items, left.size(), right.size());
        return page;
    }

    /** Adds an empty page before the one at an index of the row, to be filled from a slot. */
    private Page addPage(int before, int slot) {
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
        row[first + offset] = new Page(owner, new byte[PAGE_SLOTS][], slot, slot);
        return row[first + offset];
    }

    private void removePage(int at) {
        closeGap(at, at + 1);
    }

    /** Takes a stretch out of the row, by moving the shorter side. */
    private void closeGap(int from, int to) {
        int gap = to - from;
        if (from - first < end - to) {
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
        Page[] centred = new Page[2 * pages + MIN_ROW];
        System.arraycopy(row, first, centred, (centred.length - pages) / 2, pages);
        row = centred;
        first = (centred.length - pages) / 2;
        end = first + pages;
    }

    @SuppressWarnings("ReferenceEquality")
    private Page owned(int at) {
        Page page = row[at];
        if (page.owner != owner) {
            row[at] = new Page(owner, page.items.clone(), page.from, page.to);
            owner.shedBytes += PAGE_BYTES;
        }
        return row[at];
    }

    private void forget(byte[] element) {
        elementBytes -= Packed.heapBytes(element);
        owner.shedBytes += Packed.heapBytes(element);
    }
}
