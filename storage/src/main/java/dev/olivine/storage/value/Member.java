package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.table.PackedEntry;

/**
 * A field of a hash, or a member of a set or sorted set. Its bytes are valid until the collection
 * changes.
 *
 * @param value a field's value
 * @param deadline a field's, or {@link Entry#NO_DEADLINE}
 */
public record Member(Bytes name, Bytes value, long deadline) {
    static Member of(PackedEntry packed) {
        return new Member(packed.key(), packed.value(), packed.deadline());
    }

    /** Returns the score of a sorted set's member. A set's member counts as 1. */
    public double score() {
        return value.length() == 0 ? 1 : ScoreEncoding.decode(value);
    }

    public boolean expires() {
        return deadline != Entry.NO_DEADLINE;
    }
}
