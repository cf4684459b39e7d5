package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.Element;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.compact.CompactList;

/** A list. Indexes count from 0 at the head, and must be in range. */
public final class ListValue extends CollectionValue {
    /** To undo a longer trim, forking the list is cheaper than copying the elements. */
    private static final int MAX_SMALL_TRIM = 128;

    ListValue() {
        super(ValueType.LIST, new CompactList());
    }

    @Override
    public String encoding() {
        return large == null ? "listpack" : "quicklist";
    }

    /** Returns an element, in a view that the next call of any method may reuse. */
    public Element get(int index) {
        if (large instanceof LargeList list) {
            list.read(index, element);
        } else {
            compact().read(index, element);
        }
        return element;
    }

    /** Returns a walk from one index up to but not including another, from either end of those. */
    public ListCursor cursor(int from, int to, boolean backwards) {
        int first = backwards ? to - 1 : from;
        return large instanceof LargeList list
                ? list.cursor(first, to - from, backwards)
                : new ListCursor.OfCompact(compact(), first, to - from, backwards);
    }

    public void push(boolean atHead, Bytes bytes) {
        insert(atHead ? 0 : size(), bytes);
    }

    /** Inserts an element so that it has this index. */
    public void insert(int index, Bytes bytes) {
        if (large instanceof LargeList list) {
            if (index > 0 && index < list.size()) {
                beginEdit();
            } else if (beginSmallEdit()) {
                undoWith(LargeList.class, body -> body.drop(index == 0, 1));
            }
            list.insert(index, bytes);
            endEdit();
        } else if (staysCompact(size() + 1, bytes)) {
            compact().insert(index, viewOf(bytes));
        } else {
            LargeList list = copyOfCompact();
            list.insert(index, bytes);
            becomeLarge(list);
        }
    }

    public void set(int index, Bytes bytes) {
        if (large instanceof LargeList list) {
            if (beginSmallEdit()) {
                Bytes old = get(index).copy();
                undoWith(LargeList.class, body -> body.set(index, old));
            }
            list.set(index, bytes);
            endEdit();
        } else if (staysCompact(size(), bytes)) {
            compact().set(index, viewOf(bytes));
        } else {
            LargeList list = copyOfCompact();
            list.set(index, bytes);
            becomeLarge(list);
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
        } else {
            compact().trim(fromHead, fromTail);
        }
    }

    /** Removes up to so many equal elements, nearest to one end first, and returns how many. */
    public int remove(Bytes bytes, boolean fromHead, long limit) {
        int before = size();
        if (large instanceof LargeList list) {
            beginEdit();
            if (list.remove(bytes, fromHead, limit) > 0) {
                endEdit();
            }
        } else {
            compact().remove(viewOf(bytes), fromHead, limit);
        }
        return before - size();
    }

    private CompactList compact() {
        return (CompactList) compact;
    }

    private Element viewOf(Bytes bytes) {
        element.set(bytes);
        return element;
    }

    private void undoDrop(LargeList list, boolean atHead, int count) {
        for (int i = 0; i < count; i++) {
            Bytes dropped = get(atHead ? i : list.size() - 1 - i).copy();
            undoWith(LargeList.class, body -> body.insert(atHead ? 0 : body.size(), dropped));
        }
    }

    private boolean staysCompact(int size, Bytes bytes) {
        CompactLimits.Limit limit = store().compactLimits().list();
        return size <= limit.elements()
                && (long) compact().elementBytes() + bytes.length() <= limit.bytes()
                && compact().hasRoomFor(bytes.length());
    }

    private LargeList copyOfCompact() {
        LargeList list = new LargeList();
        for (ListCursor all = cursor(0, size(), false); all.next(); ) {
            list.insert(list.size(), all.element().bytes());
        }
        return list;
    }
}
