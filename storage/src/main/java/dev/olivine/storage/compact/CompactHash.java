package dev.olivine.storage.compact;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;
import dev.olivine.storage.ValueType;

import java.util.ArrayList;
import java.util.List;

/**
 * A small hash, with its fields in the order in which they came.
 *
 * <p>A field's deadline comes before its value, so other fields pay nothing for it. Once any field
 * has had one, the hash ends with the earliest, which each lookup of the key compares with the
 * time.
 */
public final class CompactHash extends MemberRecords {
    /** The deadline of a field that does not expire, as it is of such a key. */
    private static final long NO_DEADLINE = -1;

    private static final int ENDS_WITH_DEADLINE = 0x20;

    public CompactHash() {
        super(true);
    }

    /** Returns the earliest deadline among a stored hash's fields, or {@code NO_DEADLINE}. */
    public static long earliestDeadline(byte[] array, int start, int length) {
        return (array[start + FLAGS_AT] & ENDS_WITH_DEADLINE) == 0
                ? NO_DEADLINE
                : LittleEndian.word(array, start + length - Long.BYTES);
    }

    /** Returns the earliest deadline among the fields, or {@code NO_DEADLINE}. */
    public long earliestDeadline() {
        return hasHadDeadlines()
                ? LittleEndian.word(array, start + length - Long.BYTES)
                : NO_DEADLINE;
    }

    public boolean hasHadDeadlines() {
        return (flags & ENDS_WITH_DEADLINE) != 0;
    }

    @Override
    public void readValue(int index, Element value) {
        TaggedValue.read(array, afterDeadline(valueAt(index)), value);
    }

    public long deadline(int index) {
        if (!hasHadDeadlines()) {
            return NO_DEADLINE;
        }
        int at = valueAt(index);
        return array[at] == TaggedValue.DEADLINE ? LittleEndian.word(array, at + 1) : NO_DEADLINE;
    }

    /**
     * Adds a field, or replaces its value and deadline.
     *
     * @param former the index that it has now, or -1
     */
    public void put(int former, Element field, Element value, long deadline) {
        boolean expires = deadline != NO_DEADLINE;
        boolean isFirstToExpire = expires && !hasHadDeadlines();
        long earliest = earliestDeadline();
        boolean wasEarliest =
                earliest != NO_DEADLINE && former >= 0 && deadline(former) == earliest;
        int size = (expires ? TaggedValue.DEADLINE_BYTES : 0) + TaggedValue.sizeOf(value);
        int index = former < 0 ? count : former;
        int at = beginRecord(former, index, field, size, isFirstToExpire ? Long.BYTES : 0);
        if (expires) {
            array[at] = TaggedValue.DEADLINE;
            at = LittleEndian.put(array, at + 1, deadline, Long.BYTES);
        }
        TaggedValue.write(array, at, value);
        if (isFirstToExpire) {
            flags |= ENDS_WITH_DEADLINE;
            length += Long.BYTES;
        }
        if (isBefore(deadline, earliest)) {
            setEarliest(deadline);
        } else if (wasEarliest && deadline != earliest) {
            findEarliest(earliest);
        }
        endEdit();
    }

    /** Removes the fields whose deadline is before a time, and returns copies of their names. */
    public List<Bytes> removeFieldsBefore(long time) {
        List<Bytes> names = new ArrayList<>();
        Element name = new Element();
        beginEdit(0);
        for (int index = 0; index < count; ) {
            if (isBefore(deadline(index), time)) {
                readName(index, name);
                names.add(name.copy());
                super.cut(index, index + 1);
            } else {
                index++;
            }
        }
        findEarliest(time);
        endEdit();
        return names;
    }

    @Override
    ValueType type() {
        return ValueType.HASH;
    }

    @Override
    void cut(int from, int to) {
        long earliest = earliestDeadline();
        boolean mayHoldEarliest =
                earliest != NO_DEADLINE && (to - from > 1 || deadline(from) == earliest);
        super.cut(from, to);
        if (mayHoldEarliest) {
            findEarliest(earliest);
        }
    }

    private int afterDeadline(int at) {
        return array[at] == TaggedValue.DEADLINE ? at + TaggedValue.DEADLINE_BYTES : at;
    }

    /** Looks through the deadlines, none of which is before {@code bound}. */
    private void findEarliest(long bound) {
        long earliest = NO_DEADLINE;
        for (int index = 0; index < count && earliest != bound; index++) {
            long deadline = deadline(index);
            earliest = isBefore(deadline, earliest) ? deadline : earliest;
        }
        setEarliest(earliest);
    }

    private void setEarliest(long deadline) {
        LittleEndian.put(array, start + length - Long.BYTES, deadline, Long.BYTES);
    }

    /** Without its sign, {@code NO_DEADLINE} is later than every deadline. */
    private static boolean isBefore(long deadline, long other) {
        return Long.compareUnsigned(deadline, other) < 0;
    }
}
