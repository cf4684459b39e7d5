package dev.olivine.search.index;

import dev.olivine.search.index.FieldValues.UnsuitableValueException;
import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.IndexDefinition;
import dev.olivine.search.schema.SearchArguments;
import dev.olivine.search.text.TextLanguage;
import dev.olivine.search.text.Utf8;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Changes an index's contents, and makes the views of them. One thread at a time may use it. */
final class IndexWriter {
    private final IndexDefinition definition;
    private final Keyspace keyspace;
    private final VectorFields vectors;
    private final TermWriter terms;
    private final BitSet usedSlots = new BitSet();

    /** The keys that expire or have a field that does, the earliest first. */
    private final NavigableSet<FollowedKey> expiring =
            new TreeSet<>(
                    Comparator.<FollowedKey>comparingLong(key -> key.deadline)
                            .thenComparing(key -> key.name));

    private IndexContents contents;
    private int lowestFreeSlot;
    private long version;
    private int size;
    private double totalLength;

    /** The words of the documents that are removed but still in the contents. */
    private double removedLength;

    IndexWriter(IndexDefinition definition, Keyspace keyspace, VectorFields vectors) {
        this.definition = definition;
        this.keyspace = keyspace;
        this.vectors = vectors;
        this.terms = new TermWriter(definition.stopWords());
        this.contents = new IndexContents(definition.fields());
    }

    /** Indexes a key's new state. If that is unsuitable, the key leaves the index. */
    void put(FollowedKey key, CapturedDocument captured) throws UnsuitableValueException {
        setDeadline(key, captured.deadline());
        long fingerprint = captured.fingerprint(keyspace);
        IndexedDocument old = key.document;
        if (old != null && fingerprint == key.fingerprint) {
            return;
        }
        List<FieldValues> values = new ArrayList<>();
        @Nullable Object[] kept = new Object[definition.fields().size()];
        for (FieldDefinition field : definition.fields()) {
            try {
                values.add(
                        FieldValues.of(
                                field,
                                captured.values().get(field.number()),
                                definition.rule().keyType()));
            } catch (UnsuitableValueException e) {
                remove(key, captured.deadline());
                throw e;
            }
            kept[field.number()] = values.getLast().kept(field);
        }
        int slot = old == null ? takeSlot() : retire(old);
        IndexedDocument document =
                new IndexedDocument(
                        key.name, kept, scoreOf(captured), firstString(captured.payload()), slot);
        terms.write(
                contents,
                contents.add(document),
                definition.fields(),
                values,
                languageOf(captured));
        size++;
        totalLength += document.length;
        key.document = document;
        key.fingerprint = fingerprint;

        // Inserting into a graph is slow, and most changes leave the vectors as they were.
        long vectorFingerprint =
                CapturedDocument.fingerprint(
                        vectors.fields().stream()
                                .map(field -> captured.values().get(field.number()))
                                .toList(),
                        keyspace);
        if (old == null || vectorFingerprint != key.vectorFingerprint) {
            vectors.replace(slot, field -> values.get(field.number()).vectors());
            key.vectorFingerprint = vectorFingerprint;
        }
    }

    /** Takes a key out of the index. It is to be read again at a deadline, if there is one. */
    void remove(FollowedKey key, long deadline) {
        setDeadline(key, deadline);
        IndexedDocument old = key.document;
        if (old != null) {
            key.document = null;
            vectors.replace(retire(old), field -> List.of());
            usedSlots.clear(old.slot);
            lowestFreeSlot = Math.min(lowestFreeSlot, old.slot);
        }
    }

    /** Returns a view that has every change so far. */
    IndexView publish() {
        // Copying when a third is garbage costs each change the copying of two documents.
        if (2L * (contents.count - size) > size
                || (removedLength > 0 && 2 * removedLength > totalLength)) {
            contents = contents.compacted();
            removedLength = 0;
            totalLength = size == 0 ? 0 : totalLength;
        }
        return new IndexView(contents, ++version, size, totalLength);
    }

    /** Returns the keys whose deadlines have come. */
    List<FollowedKey> due(long nowMillis) {
        return expiring.stream().takeWhile(key -> key.deadline <= nowMillis).toList();
    }

    long earliestDeadline() {
        return expiring.isEmpty() ? Long.MAX_VALUE : expiring.first().deadline;
    }

    long heapBytes() {
        return contents.heapBytes() + vectors.heapBytes() + 40L * expiring.size();
    }

    private void setDeadline(FollowedKey key, long deadline) {
        if (key.deadline != deadline) {
            expiring.remove(key);
            key.deadline = deadline;
            if (deadline != Long.MAX_VALUE) {
                expiring.add(key);
            }
        }
    }

    private int takeSlot() {
        lowestFreeSlot = usedSlots.nextClearBit(lowestFreeSlot);
        usedSlots.set(lowestFreeSlot);
        return lowestFreeSlot;
    }

    /** Hides a document from the next view on, and returns its slot. */
    private int retire(IndexedDocument document) {
        document.removedAt = version + 1;
        size--;
        totalLength -= document.length;
        removedLength += document.length;
        return document.slot;
    }

    private float scoreOf(CapturedDocument captured) {
        Object given = captured.score().isEmpty() ? null : captured.score().getFirst();
        double score =
                switch (given) {
                    case Number number -> number.doubleValue();
                    case Bytes text -> SearchArguments.number(text);
                    case null, default -> Double.NaN;
                };
        return (float) (Double.isFinite(score) ? score : definition.rule().score());
    }

    private TextLanguage languageOf(CapturedDocument captured) {
        Bytes name = firstString(captured.language());
        TextLanguage language = name == null ? null : TextLanguage.named(Utf8.text(name));
        return language == null ? definition.rule().language() : language;
    }

    private static @Nullable Bytes firstString(List<Object> values) {
        return !values.isEmpty() && values.getFirst() instanceof Bytes bytes ? bytes : null;
    }
}
