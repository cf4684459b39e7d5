package dev.olivine.storage.value;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.Element;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.compact.CompactHash;

import org.jspecify.annotations.Nullable;

/**
 * A hash. A small one keeps its fields in the order in which they came.
 *
 * <p>Looking the key up removes all the due fields of a small hash, and a sample of those of a
 * large one, unless this server only hides what has expired.
 */
public final class HashValue extends MemberCollection {
    /** What {@link #deadline} says of a field that is not there. */
    public static final long NO_FIELD = -2;

    private final CompactHash packed;

    HashValue() {
        super(ValueType.HASH, new CompactHash());
        packed = (CompactHash) compact;
    }

    @Override
    public String encoding() {
        // Valkey makes a table of a hash with its first deadline.
        return large != null || packed.hasLongStrings() || packed.hasHadDeadlines()
                ? "hashtable"
                : "listpack";
    }

    public boolean hasDeadlines() {
        return earliestDeadline() != NO_DEADLINE;
    }

    /** Returns a field's value, in a view that the next call of any method may reuse. */
    public @Nullable Element value(Bytes field) {
        int place = find(field);
        return place == NOWHERE ? null : valueAt(place);
    }

    /** Returns a field's deadline, or {@code NO_DEADLINE} or {@link #NO_FIELD}. */
    public long deadline(Bytes field) {
        int place = find(field);
        return place == NOWHERE ? NO_FIELD : deadlineAt(place);
    }

    /** Removes a field whose new deadline has passed already, which counts as its expiry. */
    public void expire(Bytes field) {
        if (remove(field)) {
            store().countExpiredField(key());
        }
    }

    /** Sets a field's value and deadline, and returns whether the field is new. */
    public boolean put(Bytes field, Bytes value, long deadline) {
        var _ = find(field);
        element.set(value);
        return putSought(deadline);
    }

    /** Sets the field that was last looked up, which saves {@link #put} finding it again. */
    public void putSought(long value, long deadline) {
        element.set(value);
        var _ = putSought(deadline);
    }

    /** Gives a field that is here a deadline, or none. */
    public void setDeadline(Bytes field, long deadline) {
        if (!(large instanceof LargeMemberTable fields)) {
            put(field, valueAt(find(field)).copy(), deadline);
            return;
        }
        Key name = hashed(field);
        if (beginSmallEdit()) {
            long former = deadlineAt(fields.find(name));
            Key copy = name.copy();
            undoWith(LargeMemberTable.class, body -> body.setDeadline(copy, former));
        }
        fields.setDeadline(name, deadline);
        endEdit();
    }

    /** Returns the bytes of a long value that {@link #setDeadline} would copy for a snapshot. */
    public long deadlineCost(Bytes field) {
        return large instanceof LargeMemberTable fields && fields.hasLongValues()
                ? fields.deadlineCost(hashed(field), store().forksBeforeEdit(key()))
                : 0;
    }

    @Override
    int find(Bytes field) {
        expireIfDue(field);
        int place = super.find(field);
        return place == NOWHERE || isDue(place) ? NOWHERE : place;
    }

    @Override
    long deadlineAt(int place) {
        return large instanceof LargeMemberTable fields
                ? fields.entry(place).deadline()
                : packed.deadline(indexOf(place));
    }

    @Override
    Member memberAt(int place, Bytes name) {
        return new Member(name, tableValue(place), 1, deadlineAt(place));
    }

    @Override
    Bytes tableValue(int place) {
        return valueAt(place).bytes();
    }

    @Override
    boolean mayHaveDueFields() {
        return hasPassed(earliestDeadline());
    }

    @Override
    boolean isDue(int place) {
        return hasPassed(deadlineAt(place));
    }

    private boolean hasPassed(long deadline) {
        return deadline != NO_DEADLINE && isAttached() && store().isDue(deadline);
    }

    /** Returns a time that no deadline is before, or {@code NO_DEADLINE} if there is none. */
    private long earliestDeadline() {
        if (large instanceof LargeMemberTable fields) {
            return fields.deadlines.count() == 0 ? NO_DEADLINE : fields.deadlines.earliest();
        }
        return packed.earliestDeadline();
    }

    private Element valueAt(int place) {
        readValue(place, element);
        return element;
    }

    /** Gives the field that was last looked up the value that {@link #element} shows. */
    private boolean putSought(long deadline) {
        if (large == null) {
            CompactLimits.Limit limit = store().compactLimits().hash();
            boolean isLong = sought.length() > limit.bytes() || element.isLongerThan(limit.bytes());
            if (packed.count() + (soughtIndex < 0 ? 1 : 0) <= limit.elements()
                    && packed.admits((long) sought.length() + element.maxLength(), isLong)) {
                packed.put(soughtIndex, sought, element, deadline);
                return soughtIndex < 0;
            }
        }
        return putInTable(element.bytes(), deadline);
    }

    /**
     * Logs an expired field's removal before it is touched, because a replay would take it to be
     * alive.
     */
    private void expireIfDue(Bytes field) {
        if (large instanceof LargeMemberTable fields
                && isAttached()
                && store().expireField(key(), fields, field)) {
            large = fields.size() == 0 ? null : fields;
        }
    }
}
