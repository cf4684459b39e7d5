package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.table.CompactCollection;

import java.util.Collection;

/**
 * A set. As in Redis, a small one of integers is in their order, which programs come to rely on.
 * The first member that is no integer marks the pack, and from then on members join at its end.
 */
public final class SetValue extends MemberCollection {
    private static final Bytes MAX_DIGITS = Bytes.of(Long.toString(Long.MAX_VALUE));
    private static final Bytes MIN_DIGITS = Bytes.of(Long.toString(Long.MIN_VALUE));

    public SetValue(Source source) {
        super(source, ValueType.SET);
    }

    @Override
    public String encoding() {
        return paged != null ? "hashtable" : pack.isMarked() ? "listpack" : "intset";
    }

    /** Puts members in the order of a set that is made of them, under the default limits. */
    public static Collection<Bytes> arrange(Collection<Bytes> members) {
        return members.size() <= CompactLimits.DEFAULT.integerSet()
                        && members.stream().allMatch(SetValue::isInteger)
                ? members.stream().sorted(SetValue::compareIntegers).toList()
                : members;
    }

    /** Returns whether the member is new. */
    public boolean add(Bytes member) {
        if (get(member) != null) {
            return false;
        } else if (paged == null && !pack.isMarked() && !isInteger(member)) {
            pack = pack.marked();
        }
        return write(member, Bytes.EMPTY, Entry.NO_DEADLINE);
    }

    @Override
    boolean packs(int size, Bytes member, Bytes value) {
        CompactLimits packing = store().compactLimits();
        if (!pack.isMarked()) {
            return size <= packing.integerSet();
        }
        return size <= packing.set().elements() && member.length() <= packing.set().bytes();
    }

    @Override
    int placeFor(int former, Bytes member, Bytes value) {
        return pack.isMarked() ? pack.end() : placeAmongIntegers(member);
    }

    @Override
    int find(Bytes member) {
        if (pack.isMarked()) {
            return super.find(member);
        }
        int place = isInteger(member) ? placeAmongIntegers(member) : pack.end();
        return place < pack.end() && member.equals(pack.stringAt(place)) ? place : -1;
    }

    /** The place of the first integer that is no lower than this one. */
    private int placeAmongIntegers(Bytes integer) {
        int low = CompactCollection.FIRST;
        int high = pack.end();
        while (low < high) {
            int middle = (low + high) / 2;
            // Of all the pack's bytes, only a length is below the digits and the sign.
            while (pack.bytes().at(middle) >= '-') {
                middle--;
            }
            if (compareIntegers(pack.stringAt(middle), integer) < 0) {
                low = pack.after(middle);
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Whether these are the very digits that a 64-bit integer prints as. */
    private static boolean isInteger(Bytes text) {
        int first = text.length() > 1 && text.at(0) == '-' ? 1 : 0;
        if (text.length() == 0 || (text.at(first) == '0' && text.length() > 1)) {
            return false;
        }
        for (int i = first; i < text.length(); i++) {
            if (text.at(i) < '0' || text.at(i) > '9') {
                return false;
            }
        }
        return compareMagnitudes(text, first == 1 ? MIN_DIGITS : MAX_DIGITS) <= 0;
    }

    private static int compareIntegers(Bytes a, Bytes b) {
        boolean negative = a.at(0) == '-';
        if (negative != (b.at(0) == '-')) {
            return negative ? -1 : 1;
        }
        return negative ? compareMagnitudes(b, a) : compareMagnitudes(a, b);
    }

    private static int compareMagnitudes(Bytes a, Bytes b) {
        return a.length() == b.length() ? a.compareTo(b) : a.length() - b.length();
    }
}
