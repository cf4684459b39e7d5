package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.table.CompactCollection;

import java.util.Collection;

/**
 * A set. As in Redis, a small one of integers is in their order, which programs come to rely on.
 * The first member that is no integer marks the compact form, and from then on members join at its
 * end.
 */
public final class SetValue extends MemberCollection {
    private static final Bytes MAX_DIGITS = Bytes.of(Long.toString(Long.MAX_VALUE));
    private static final Bytes MIN_DIGITS = Bytes.of(Long.toString(Long.MIN_VALUE));

    public SetValue(Source source) {
        super(source, ValueType.SET);
    }

    @Override
    public String encoding() {
        return large != null ? "hashtable" : compact.isMarked() ? "listpack" : "intset";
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
        } else if (large == null && !compact.isMarked() && !isInteger(member)) {
            compact = compact.marked();
        }
        return write(member, Bytes.EMPTY, Entry.NO_DEADLINE);
    }

    @Override
    boolean staysCompact(int size, Bytes member, Bytes value) {
        CompactLimits compactLimits = store().compactLimits();
        if (!compact.isMarked()) {
            return size <= compactLimits.integerSet();
        }
        return size <= compactLimits.set().elements()
                && member.length() <= compactLimits.set().bytes();
    }

    @Override
    int placeFor(int former, Bytes member, Bytes value) {
        return compact.isMarked() ? compact.end() : placeAmongIntegers(member);
    }

    @Override
    int find(Bytes member) {
        if (compact.isMarked()) {
            return super.find(member);
        }
        int place = isInteger(member) ? placeAmongIntegers(member) : compact.end();
        return place < compact.end() && member.equals(compact.stringAt(place)) ? place : -1;
    }

    /** Returns the place of the first integer that is no lower than this one. */
    private int placeAmongIntegers(Bytes integer) {
        int low = CompactCollection.FIRST;
        int high = compact.end();
        while (low < high) {
            int middle = (low + high) / 2;
            // Of all the compact form's bytes, only a length is below the digits and the sign.
            while (compact.bytes().at(middle) >= '-') {
                middle--;
            }
            if (compareIntegers(compact.stringAt(middle), integer) < 0) {
                low = compact.after(middle);
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Returns whether these are the very digits that a 64-bit integer prints as. */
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
