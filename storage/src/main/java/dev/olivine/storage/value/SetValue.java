package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.Element;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.compact.CompactSet;
import dev.olivine.storage.compact.IntegerSet;

/**
 * A set. As in Redis, a small one of integers is in their order, which programs come to rely on.
 * From the first member that is no integer on, members join at its end.
 */
public final class SetValue extends MemberCollection {
    private final IntegerSet integers;
    private final CompactSet strings = new CompactSet();

    SetValue() {
        super(ValueType.SET, new IntegerSet());
        integers = (IntegerSet) compact;
    }

    @Override
    public String encoding() {
        if (large != null) {
            return "hashtable";
        }
        return compact instanceof CompactSet
                ? (strings.hasLongStrings() ? "hashtable" : "listpack")
                : "intset";
    }

    /** Returns whether it is a small set of integers, which is in their order. */
    public boolean isInOrder() {
        return large == null && compact instanceof IntegerSet;
    }

    /** Returns whether the member is new. */
    public boolean add(Bytes member) {
        if (large != null) {
            return addToTable(member);
        }
        element.set(member);
        return addToCompact(element);
    }

    /** Returns whether the member is new. */
    public boolean add(Element member) {
        return large == null ? addToCompact(member) : addToTable(member.bytes());
    }

    /** Adds the name that another collection's cursor is at, and returns whether it is new. */
    public boolean add(MemberCursor other) {
        return large == null ? addToCompact(other.name()) : addToTable(hashedName(other));
    }

    @Override
    void openCompact(Bytes stored) {
        compact.close();
        compact = IntegerSet.encodes(stored) ? integers : strings;
        super.openCompact(stored);
    }

    @Override
    Bytes tableValue(int place) {
        return Bytes.EMPTY;
    }

    private boolean addToCompact(Element member) {
        CompactLimits limits = store().compactLimits();
        if (compact instanceof IntegerSet && member.isInteger()) {
            if (integers.count() < limits.integerSet() && integers.hasRoom()) {
                return integers.add(member.integer());
            }
        } else if (compact.count() < limits.set().elements()) {
            if (compact().find(member) >= 0) {
                return false;
            } else if (append(member, member.isLongerThan(limits.set().bytes()))) {
                return true;
            }
        }
        return addToTable(member.bytes());
    }

    /** Returns false if a compact set has no room for the member. */
    private boolean append(Element member, boolean isLong) {
        if (compact instanceof IntegerSet) {
            strings.copyFrom(integers);
        }
        if (!strings.admits(member.maxLength(), isLong)) {
            return false;
        }
        strings.append(member);
        if (compact instanceof IntegerSet) {
            replaceCompact(strings);
        }
        return true;
    }

    private boolean addToTable(Bytes member) {
        return find(member) == NOWHERE && putInTable(Bytes.EMPTY, Entry.NO_DEADLINE);
    }
}
