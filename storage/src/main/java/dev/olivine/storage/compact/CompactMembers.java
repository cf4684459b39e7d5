package dev.olivine.storage.compact;

import dev.olivine.storage.Element;

/** A small hash, set or sorted set: members that have an index, and are found by name. */
public abstract sealed class CompactMembers extends CompactValue permits IntegerSet, MemberRecords {
    CompactMembers() {
        super(HEADER_BYTES);
    }

    /** Returns a member's index, or -1. */
    public abstract int find(Element name);

    public abstract void readName(int index, Element name);

    /** Shows a field's value. Other members have none, and leave the view as it is. */
    public void readValue(int index, Element value) {}

    /** Removes the members from one index up to but not including another. */
    public final void remove(int from, int to) {
        if (to - from == count) {
            removeAll();
        } else {
            beginEdit(0);
            cut(from, to);
            endEdit();
        }
    }

    /** Takes members out during an edit. */
    abstract void cut(int from, int to);
}
