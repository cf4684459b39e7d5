package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.table.CompactCollection;

import org.jspecify.annotations.Nullable;

import java.util.Objects;
import java.util.function.Consumer;

/**
 * A list, set, sorted set or hash as one command sees it. An absent key is an empty collection: the
 * first element creates the key, and the key is removed with the last.
 *
 * <p>A small collection is a {@link CompactCollection} inside its entry, and a large one is a
 * {@link LargeValue} beside it. Either way, each edit is reported to the {@link CollectionStore}.
 * This object is valid until its key changes by other means.
 */
public abstract sealed class CollectionValue permits ListValue, MemberCollection {
    /**
     * Where a collection is stored, and what it held when it was looked up.
     *
     * @param store null for a snapshot's collection, which can only be read
     * @param compact no bytes if the collection is large or absent
     */
    public record Source(
            @Nullable CollectionStore store,
            @Nullable Key key,
            Bytes compact,
            @Nullable LargeValue large) {}

    private final @Nullable CollectionStore store;
    private final @Nullable Key key;
    private final ValueType type;

    /** This is empty while the collection is large. */
    CompactCollection compact;

    @Nullable LargeValue large;

    /** Whether the compact form is being filled, and is not in the table yet. */
    private boolean filling;

    CollectionValue(Source source, ValueType type) {
        this.store = source.store();
        this.key = source.key();
        this.compact =
                source.compact().length() == 0
                        ? CompactCollection.EMPTY
                        : new CompactCollection(source.compact());
        this.large = source.large();
        this.type = type;
    }

    public abstract int size();

    public final boolean isEmpty() {
        return size() == 0;
    }

    /** Returns what OBJECT ENCODING gives: the name of Redis's nearest encoding. */
    public abstract String encoding();

    /** Returns about how much heap a copy of every element would take. */
    public final long heapBytes() {
        return large == null ? compact.bytes().length() : large.heapBytes();
    }

    /** Removes every element of a collection that exists, in constant time. */
    public final void clear() {
        splice(CompactCollection.FIRST, compact.count());
        large = null;
    }

    /**
     * Begins a load. While the collection stays compact, it is not stored until {@link
     * #endFilling}.
     */
    public final void beginFilling() {
        filling = true;
    }

    public final void endFilling() {
        if (filling && !isEmpty()) {
            storeCompact(false);
        }
        filling = false;
    }

    final boolean isAttached() {
        return store != null;
    }

    final CollectionStore store() {
        return Objects.requireNonNull(store, "a snapshot cannot change");
    }

    final Key key() {
        return Objects.requireNonNull(key);
    }

    /** Replaces some strings of the compact form from a place on, and stores the result. */
    final void splice(int place, int removed, Bytes... added) {
        if (filling) {
            compact =
                    place == compact.end()
                            ? compact.extend(added)
                            : compact.splice(place, removed, added, 0);
            return;
        }
        boolean existed = !isEmpty();
        compact = compact.splice(place, removed, added, 0);
        if (compact.count() == 0) {
            store().removeEmptied(key(), type);
        } else {
            storeCompact(existed);
        }
    }

    private void storeCompact(boolean existed) {
        Bytes value = store().beginCompactEdit(key(), type, compact.end(), existed);
        compact.bytes().copyTo(value.array(), value.offset());
        store().endCompactEdit(key(), value.length());
    }

    /** Stores a large value in place of the compact form. */
    final void becomeLarge(LargeValue body) {
        boolean existed = !isEmpty() && !filling;
        filling = false;
        compact = CompactCollection.EMPTY;
        large = body;
        store().put(key(), type, body, existed);
    }

    /** Must be called before each change to the large value. */
    final void beginEdit() {
        store().beginEdit(key());
    }

    /** See {@link CollectionStore#beginSmallEdit}. */
    final boolean beginSmallEdit() {
        return store().beginSmallEdit(key());
    }

    /** See {@link CollectionStore#undoWith}. */
    final <B extends LargeValue> void undoWith(Class<B> kind, Consumer<B> inverse) {
        store().undoWith(key(), type, body -> inverse.accept(kind.cast(body)));
    }

    final void endEdit() {
        store().endEdit(key(), type);
        if (isEmpty()) {
            large = null;
        }
    }
}
