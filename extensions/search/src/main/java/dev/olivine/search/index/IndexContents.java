package dev.olivine.search.index;

import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.FieldType;

import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.List;

/**
 * An index's documents, terms and numbers. They are only ever added to, so queries need no lock:
 * each ignores the documents that its {@link IndexView} lacks. What removed documents leave behind
 * goes when the writer moves on to a {@linkplain #compacted copy}.
 */
final class IndexContents {
    static final int NO_DOCUMENT = -1;

    /** The term under which a field's {@link #missing} documents are listed. */
    static final String MISSING_TERM = "";

    private static final int FIELD_BYTES = 768;

    private final List<FieldDefinition> fields;
    final TermIndex[] terms;
    final TermIndex[] missing;
    final NumberIndex[] numbers;

    volatile IndexedDocument[] documents = new IndexedDocument[0];

    /** By id, the document that had the same slot before. */
    volatile int[] previous = {};

    /** By slot, the latest document that has had it. */
    volatile int[] latest = {};

    // Only the writer uses these two.
    int count;
    long documentBytes;

    IndexContents(List<FieldDefinition> fields) {
        this.fields = fields;
        terms = new TermIndex[fields.size()];
        missing = new TermIndex[fields.size()];
        numbers = new NumberIndex[fields.size()];
        Arrays.setAll(terms, field -> new TermIndex());
        Arrays.setAll(missing, field -> new TermIndex());
        Arrays.setAll(numbers, field -> new NumberIndex());
    }

    /** Adds a document with its numbers, and returns its id. */
    int add(IndexedDocument document) {
        int id = count++;
        if (id == documents.length) {
            documents = Arrays.copyOf(documents, id + id / 2 + 8);
            previous = Arrays.copyOf(previous, documents.length);
        }
        if (document.slot >= latest.length) {
            int[] longer = Arrays.copyOf(latest, document.slot + document.slot / 2 + 8);
            Arrays.fill(longer, latest.length, longer.length, NO_DOCUMENT);
            latest = longer;
        }
        documents[id] = document;
        previous[id] = latest[document.slot];
        VarHandle.releaseFence(); // A query that finds the id by its slot goes on to the previous
        // one.
        latest[document.slot] = id;
        documentBytes += document.heapBytes();
        for (FieldDefinition field : fields) {
            addNumbers(field, document, id);
        }
        return id;
    }

    /** Returns a copy that has only the documents that are not removed, in the same order. */
    IndexContents compacted() {
        IndexContents copy = new IndexContents(fields);
        int[] newIds = new int[count];
        for (int id = 0; id < count; id++) {
            newIds[id] =
                    documents[id].removedAt == Long.MAX_VALUE
                            ? copy.add(documents[id])
                            : NO_DOCUMENT;
        }
        Arrays.setAll(copy.terms, field -> terms[field].renumbered(newIds));
        Arrays.setAll(copy.missing, field -> missing[field].renumbered(newIds));
        return copy;
    }

    long heapBytes() {
        long bytes = documentBytes + 8L * documents.length + 4L * latest.length;
        for (int field = 0; field < terms.length; field++) {
            bytes += FIELD_BYTES + terms[field].heapBytes() + missing[field].heapBytes();
        }
        return bytes;
    }

    private void addNumbers(FieldDefinition field, IndexedDocument document, int id) {
        boolean isGeo = field.type() == FieldType.GEO;
        double[] values =
                (isGeo || field.type() == FieldType.NUMERIC) ? document.numbers(field) : null;
        for (int i = isGeo ? 1 : 0; values != null && i < values.length; i += isGeo ? 2 : 1) {
            numbers[field.number()].add(id, values[i]);
        }
    }
}
