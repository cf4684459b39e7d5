package dev.olivine.search.index;

import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

/** One state of a key, as an index holds it. A change of an indexed field makes a new one. */
public final class IndexedDocument {
    private static final int OBJECT_BYTES = 88;

    private final Bytes key;

    /**
     * By field: a {@code double[]} of numbers or of coordinates, a sortable {@code String}, or
     * null.
     */
    private final @Nullable Object[] values;

    private final float score;
    private final @Nullable Bytes payload;

    /** Its id in the vector indexes, which its key keeps through changes. */
    final int slot;

    // These two are set before any view has the document.
    float length;
    float maxFrequency;

    /** The first version of the index that lacks it. */
    volatile long removedAt = Long.MAX_VALUE;

    IndexedDocument(
            Bytes key, @Nullable Object[] values, float score, @Nullable Bytes payload, int slot) {
        this.key = key;
        this.values = values;
        this.score = score;
        this.payload = payload;
        this.slot = slot;
    }

    public Bytes key() {
        return key;
    }

    public int slot() {
        return slot;
    }

    /** Returns the score that SCORE or SCORE_FIELD gave it. */
    public float score() {
        return score;
    }

    public @Nullable Bytes payload() {
        return payload;
    }

    /** Returns the number of its words, each counted with its field's weight. */
    public float length() {
        return length;
    }

    /** Returns the same count for its most frequent word. */
    public float maxFrequency() {
        return maxFrequency;
    }

    /** Returns a NUMERIC field's numbers, or a GEO field's longitudes and latitudes in turns. */
    public double @Nullable [] numbers(FieldDefinition field) {
        return (double[]) values[field.number()];
    }

    /** Returns the sort key of a SORTABLE field of type TEXT or TAG. */
    public @Nullable String sortText(FieldDefinition field) {
        return (String) values[field.number()];
    }

    /** Returns what it takes, with its entries in the {@link NumberIndex}es. */
    long heapBytes() {
        long bytes =
                OBJECT_BYTES + 4L * values.length + (payload == null ? 0 : 40 + payload.length());
        for (Object value : values) {
            if (value instanceof double[] numbers) {
                bytes += 16 + (long) (Double.BYTES + NumberIndex.ENTRY_BYTES) * numbers.length;
            } else if (value instanceof String text) {
                bytes += 40 + text.length();
            }
        }
        return bytes;
    }
}
