package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;

/**
 * A field of a hash, or a member of a set or sorted set. Its bytes are valid until the collection
 * changes. A {@link MemberCursor} shows the same without an object for each.
 *
 * @param value a field's value
 * @param score a sorted set's member's. Any other counts as 1.
 * @param deadline a field's, or {@link Entry#NO_DEADLINE}
 */
public record Member(Bytes name, Bytes value, double score, long deadline) {
    public boolean expires() {
        return deadline != Entry.NO_DEADLINE;
    }
}
