package dev.olivine.storage.compact;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;
import dev.olivine.storage.ValueType;

/** A small set that has held a member which is no integer. New members join at its end. */
public final class CompactSet extends MemberRecords {
    public CompactSet() {
        super(false);
    }

    /** Becomes a set of the same members that is not attached, or of as many as it has room for. */
    public void copyFrom(IntegerSet members) {
        open(Bytes.EMPTY);
        attach(null, null);
        Element member = new Element();
        for (int index = 0; index < members.count && hasRoomFor(0); index++) {
            members.readName(index, member);
            append(member);
        }
    }

    /** Adds a member that is not here. */
    public void append(Element member) {
        var _ = beginRecord(-1, count, member, 0, 0);
        endEdit();
    }

    @Override
    ValueType type() {
        return ValueType.SET;
    }
}
