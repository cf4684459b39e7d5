package dev.olivine.storage;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * A set. As in Redis, a small one of integers is in their order, which programs come to rely on.
 */
public final class SetValue extends Members {
    private static final Bytes MAX_DIGITS = Bytes.of(Long.toString(Long.MAX_VALUE));
    private static final Bytes MIN_DIGITS = Bytes.of(Long.toString(Long.MIN_VALUE));

    private static final Comparator<Bytes> BY_MAGNITUDE =
            Comparator.comparingInt(Bytes::length).thenComparing(Comparator.naturalOrder());

    SetValue(Source source) {
        super(source, Type.SET);
    }

    @Override
    public String encoding() {
        return paged != null ? "hashtable" : allIntegers(pack.toList()) ? "intset" : "listpack";
    }

    /** Puts members in the order of a set that is made of them, under the default limits. */
    public static Collection<Bytes> arrange(Collection<Bytes> members) {
        return members.size() <= Packing.DEFAULT.integerSet() && allIntegers(members)
                ? members.stream().sorted(SetValue::compareIntegers).toList()
                : members;
    }

    /** Returns whether the member is new. */
    public boolean add(Bytes member) {
        return get(member) == null && write(member, Bytes.EMPTY, Entry.NO_DEADLINE);
    }

    @Override
    boolean packs(int size, Bytes member, Bytes value) {
        Packing packing = db().packing();
        if (isInteger(member) && allIntegers(pack.toList())) {
            return size <= packing.integerSet();
        }
        return size <= packing.set().elements() && member.length() <= packing.set().bytes();
    }

    @Override
    int placeInPack(int formerRank, Bytes member, Bytes value) {
        List<Bytes> members = isInteger(member) ? pack.toList() : List.of();
        if (members.isEmpty() || !allIntegers(members)) {
            return size();
        }
        return -Collections.binarySearch(members, member, SetValue::compareIntegers) - 1;
    }

    private static boolean allIntegers(Collection<Bytes> members) {
        return members.stream().allMatch(SetValue::isInteger);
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
        return BY_MAGNITUDE.compare(text, first == 1 ? MIN_DIGITS : MAX_DIGITS) <= 0;
    }

    private static int compareIntegers(Bytes a, Bytes b) {
        boolean negative = a.at(0) == '-';
        if (negative != (b.at(0) == '-')) {
            return negative ? -1 : 1;
        }
        return negative ? BY_MAGNITUDE.compare(b, a) : BY_MAGNITUDE.compare(a, b);
    }
}
