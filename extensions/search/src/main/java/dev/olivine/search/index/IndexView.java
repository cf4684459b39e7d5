package dev.olivine.search.index;

import dev.olivine.search.schema.FieldDefinition;

import org.jspecify.annotations.Nullable;

/** An index as it was at one instant. Any thread may read it, for any time, with no lock. */
public final class IndexView {
    private final IndexContents contents;
    private final IndexedDocument[] documents;
    private final int idLimit;
    private final long version;
    private final int size;
    private final double totalLength;
    private final long documentBytes;

    IndexView(IndexContents contents, long version, int size, double totalLength) {
        this.contents = contents;
        this.documents = contents.documents;
        this.idLimit = contents.count;
        this.version = version;
        this.size = size;
        this.documentBytes = contents.documentBytes;
        this.totalLength = totalLength;
    }

    /** Returns the number of documents. */
    public int size() {
        return size;
    }

    /** Returns an id above all of its documents'. */
    public int idLimit() {
        return idLimit;
    }

    /** Returns the heap that its documents take, with their numbers and sort keys. */
    public long documentBytes() {
        return documentBytes;
    }

    public double averageLength() {
        return size == 0 ? 0 : totalLength / size;
    }

    /**
     * Returns whether it has a document. The ids in terms and numbers must be checked with this.
     */
    public boolean has(int id) {
        return id < idLimit && (size == idLimit || documents[id].removedAt > version);
    }

    /** Returns whether any of a term's documents is one of its own. */
    public boolean hasAny(Postings postings) {
        int count = postings.size();
        int[] ids = postings.documents();
        for (int i = count - 1; i >= 0; i--) {
            if (has(ids[i])) {
                return true;
            }
        }
        return false;
    }

    /** Returns a document that it {@link #has}. */
    public IndexedDocument document(int id) {
        return documents[id];
    }

    /**
     * Returns the id of the document that has a slot in the vector indexes, or a negative number.
     */
    public int idOfSlot(int slot) {
        int[] latest = contents.latest;
        int id = slot < latest.length ? latest[slot] : IndexContents.NO_DOCUMENT;
        while (id >= idLimit) {
            id = contents.previous[id];
        }
        return id >= 0 && has(id) ? id : IndexContents.NO_DOCUMENT;
    }

    public TermIndex terms(FieldDefinition field) {
        return contents.terms[field.number()];
    }

    /** Returns the documents that lack a field with INDEXMISSING, or null if none does. */
    public @Nullable Postings missing(FieldDefinition field) {
        return contents.missing[field.number()].postings(IndexContents.MISSING_TERM);
    }

    public NumberIndex numbers(FieldDefinition field) {
        return contents.numbers[field.number()];
    }
}
