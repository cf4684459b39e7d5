package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.ValueType;

import org.jspecify.annotations.Nullable;

/**
 * A hash. A small one keeps its fields in the order in which they came, until one has a deadline.
 */
public final class HashValue extends MemberCollection {
    public HashValue(Source source) {
        super(source, ValueType.HASH);
    }

    @Override
    public String encoding() {
        return large == null ? "listpack" : "hashtable";
    }

    public boolean hasDeadlines() {
        return large instanceof LargeMemberTable fields && fields.deadlines.count() > 0;
    }

    @Override
    public @Nullable Member get(Bytes field) {
        expireIfDue(field);
        return super.get(field);
    }

    @Override
    public boolean remove(Bytes field) {
        expireIfDue(field);
        return super.remove(field);
    }

    /** Removes a field whose new deadline has passed already, which counts as its expiry. */
    public void expire(Bytes field) {
        if (remove(field)) {
            store().countExpiredField(key());
        }
    }

    /** Sets a field's value and deadline, and returns whether the field is new. */
    public boolean put(Bytes field, Bytes value, long deadline) {
        expireIfDue(field);
        return write(field, value, deadline);
    }

    @Override
    boolean staysCompact(int size, Bytes field, Bytes value) {
        CompactLimits.Limit limit = store().compactLimits().hash();
        return size <= limit.elements()
                && Math.max(field.length(), value.length()) <= limit.bytes();
    }

    @Override
    int placeFor(int former, Bytes field, Bytes value) {
        return former < 0 ? compact.end() : former;
    }

    /**
     * Logs an expired field's removal before it is touched, because a replay would take it to be
     * alive.
     */
    private void expireIfDue(Bytes field) {
        if (large instanceof LargeMemberTable fields && store().expireField(key(), fields, field)) {
            large = fields.size() == 0 ? null : fields;
        }
    }
}
