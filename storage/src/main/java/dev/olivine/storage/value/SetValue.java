package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.Element;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.compact.CompactMembers;
import dev.olivine.storage.compact.CompactSet;
import dev.olivine.storage.compact.IntegerSet;

import org.jspecify.annotations.Nullable;

/**
 * A set. As in Redis, a small one of integers is in their order, which programs come to rely on.
 * From the first member that is no integer on, members join at its end.
 */
public final class SetValue extends MemberCollection {
    private CompactMembers compact;

    public SetValue(@Nullable CollectionStore store, @Nullable Key key, @Nullable Entry entry) {
        super(store, key, entry, ValueType.SET);
        Bytes stored = compactBytes(entry);
        compact =
                attach(
                        IntegerSet.encodes(stored)
                                ? new IntegerSet(stored)
                                : new CompactSet(stored));
    }

    @Override
    public String encoding() {
        if (large != null) {
            return "hashtable";
        }
        return compact instanceof CompactSet strings
                ? (strings.hasLongStrings() ? "hashtable" : "listpack")
                : "intset";
    }

    /** Returns whether the member is new. */
    public boolean add(Bytes member) {
        return large == null ? addToCompact(Element.of(member)) : addToTable(member);
    }

    /** Adds the name that another collection's cursor is at, and returns whether it is new. */
    public boolean add(MemberCursor other) {
        return large == null ? addToCompact(other.name()) : addToTable(hashedName(other));
    }

    @Override
    CompactMembers compact() {
        return compact;
    }

    @Override
    void emptyCompact() {
        compact = attach(new IntegerSet(Bytes.EMPTY));
    }

    @Override
    Bytes tableValue(int place) {
        return Bytes.EMPTY;
    }

    private boolean addToCompact(Element member) {
        CompactLimits limits = store().compactLimits();
        if (compact instanceof IntegerSet integers && member.isInteger()) {
            if (integers.count() < limits.integerSet() && integers.hasRoom()) {
                return integers.add(member.integer());
            }
        } else if (compact.count() < limits.set().elements()) {
            if (compact.find(member) >= 0) {
                return false;
            } else if (append(member, member.isLongerThan(limits.set().bytes()))) {
                return true;
            }
        }
        return addToTable(member.bytes());
    }

    /** Returns false if a compact set has no room for the member. */
    private boolean append(Element member, boolean isLong) {
        CompactSet strings = compact instanceof CompactSet set ? set : CompactSet.copyOf(compact);
        if (!strings.admits(member.maxLength(), isLong)) {
            return false;
        }
        strings.append(member);
        if (compact instanceof IntegerSet) {
            replaceCompact(strings);
            compact = strings;
        }
        return true;
    }

    private boolean addToTable(Bytes member) {
        Key name = hashed(member);
        // Putting a member again would count as a change, unless nobody can see the set yet.
        boolean mayPut = (large != null && isFilling()) || find(name) == NOWHERE;
        return mayPut && putInTable(name, Bytes.EMPTY, Entry.NO_DEADLINE);
    }
}
