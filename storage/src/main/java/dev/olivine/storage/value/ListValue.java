package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.table.CompactCollection;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** A list. Indexes count from 0 at the head, and must be in range. Its elements never change. */
public final class ListValue extends CollectionValue {
    /** To undo a longer trim, forking the list is cheaper than copying the elements. */
    private static final int MAX_SMALL_TRIM = 128;

    public ListValue(Source source) {
        super(source, ValueType.LIST);
    }

    @Override
    public int size() {
        return large == null ? compact.count() : large.size();
    }

    @Override
    public String encoding() {
        return large == null ? "listpack" : "quicklist";
    }

    public Bytes get(int index) {
        return large instanceof LargeList list
                ? list.get(index)
                : compact.stringAt(compact.placeOf(index));
    }

    /**
     * Returns the elements from one index up to but not including another, from either end of
     * those.
     */
    public Iterator<Bytes> range(int from, int to, boolean backwards) {
        if (large instanceof LargeList list) {
            return list.iterator(backwards ? to - 1 : from, to - from, backwards);
        }
        List<Bytes> elements = compact.toList(from, to);
        return (backwards ? elements.reversed() : elements).iterator();
    }

    public void push(boolean atHead, Bytes element) {
        insert(atHead ? 0 : size(), element);
    }

    /** Inserts an element so that it has this index. */
    public void insert(int index, Bytes element) {
        if (large instanceof LargeList list) {
            if (index > 0 && index < list.size()) {
                beginEdit();
            } else if (beginSmallEdit()) {
                undoWith(LargeList.class, body -> body.drop(index == 0, 1));
            }
            list.insert(index, element);
            endEdit();
        } else {
            spliceOrBecomeLarge(index, 0, element);
        }
    }

    public void set(int index, Bytes element) {
        if (large instanceof LargeList list) {
            if (beginSmallEdit()) {
                Bytes old = Bytes.of(list.get(index).toArray());
                undoWith(LargeList.class, body -> body.set(index, old));
            }
            list.set(index, element);
            endEdit();
        } else {
            spliceOrBecomeLarge(index, 1, element);
        }
    }

    /** Removes so many elements from the head, and so many from the tail, of a list that exists. */
    public void trim(int fromHead, int fromTail) {
        if (large instanceof LargeList list) {
            if (fromHead + fromTail > MAX_SMALL_TRIM) {
                beginEdit();
            } else if (beginSmallEdit()) {
                undoDrop(list, true, fromHead);
                undoDrop(list, false, fromTail);
            }
            list.drop(true, fromHead);
            list.drop(false, fromTail);
            endEdit();
        } else if (fromTail == 0) {
            splice(CompactCollection.FIRST, fromHead);
        } else {
            compact = fromHead == 0 ? compact : compact.without(CompactCollection.FIRST, fromHead);
            splice(compact.placeOf(size() - fromTail), fromTail);
        }
    }

    /** Removes up to so many equal elements, nearest to one end first, and returns how many. */
    public int remove(Bytes element, boolean fromHead, long limit) {
        int before = size();
        if (large instanceof LargeList list) {
            beginEdit();
            if (list.remove(element, fromHead, limit) > 0) {
                endEdit();
            }
            return before - size();
        }
        List<Bytes> kept = new ArrayList<>();
        long left = limit;
        for (Bytes each : fromHead ? compact.toList() : compact.toList().reversed()) {
            if (left > 0 && each.equals(element)) {
                left--;
            } else {
                kept.add(each);
            }
        }
        if (kept.size() < before) {
            splice(
                    CompactCollection.FIRST,
                    before,
                    (fromHead ? kept : kept.reversed()).toArray(Bytes[]::new));
        }
        return before - size();
    }

    private void undoDrop(LargeList list, boolean atHead, int count) {
        for (int i = 0; i < count; i++) {
            Bytes dropped = Bytes.of(list.get(atHead ? i : list.size() - 1 - i).toArray());
            undoWith(LargeList.class, body -> body.insert(atHead ? 0 : body.size(), dropped));
        }
    }

    private void spliceOrBecomeLarge(int index, int removed, Bytes element) {
        CompactLimits.Limit limit = store().compactLimits().list();
        int bytes = compact.bytes().length() + CompactCollection.sizeOf(element);
        if (size() - removed < limit.elements()
                && bytes <= Math.min(limit.bytes(), CompactCollection.MAX_BYTES)) {
            splice(compact.placeOf(index), removed, element);
            return;
        }
        List<Bytes> elements = compact.toList();
        elements.subList(index, index + removed).clear();
        elements.add(index, element);
        LargeList list = new LargeList();
        elements.forEach(each -> list.insert(list.size(), each));
        becomeLarge(list);
    }
}
