package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.table.CompactCollection;
import dev.olivine.storage.table.EntryLayout;

import org.jspecify.annotations.Nullable;

import java.util.Objects;
import java.util.function.Consumer;

/**
 * A collection as one command sees it. An absent key is an empty collection: the first element
 * makes the key, and the key vanishes with the last.
 *
 * <p>It is good until its key changes by other means. A small one is a {@link CompactCollection}
 * inside its entry, and a large one a {@link LargeValue} body beside it.
 */
public abstract sealed class CollectionValue permits ListValue, MemberCollection {
    /**
     * Where a collection is, and what it held when it was looked up.
     *
     * @param store null for a snapshot's, which can only be read
     */
    public record Source(
            @Nullable CollectionStore store,
            @Nullable Key key,
            CompactCollection pack,
            @Nullable LargeValue paged) {}

    private final @Nullable CollectionStore store;
    private final @Nullable Key key;
    private final ValueType type;

    /** Empty if there is a paged body. */
    CompactCollection pack;

    @Nullable LargeValue paged;

    /** Whether the pack is being filled, and is not in the table yet. */
    private boolean filling;

    CollectionValue(Source source, ValueType type) {
        this.store = source.store();
        this.key = source.key();
        this.pack = source.pack();
        this.paged = source.paged();
        this.type = type;
    }

    public abstract int size();

    public final boolean isEmpty() {
        return size() == 0;
    }

    /** Redis's name for the form that is nearest to this one's. */
    public abstract String encoding();

    /** About what a copy of every element would take. */
    public final long heapBytes() {
        return paged == null ? pack.bytes().length() : paged.heapBytes();
    }

    /** Removes every element of a collection that exists, at a stroke. */
    public final void clear() {
        splice(CompactCollection.FIRST, pack.count());
        paged = null;
    }

    /** Has an empty collection make its key only at {@link #endFilling}, if it stays small. */
    public final void beginFilling() {
        filling = true;
    }

    public final void endFilling() {
        if (filling && !isEmpty()) {
            pack = pack.withMargin(EntryLayout.marginFor(key()));
            store().put(key(), type, pack, false);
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

    /** Takes some strings out of the pack from a place on, and puts others there. */
    final void splice(int place, int removed, Bytes... added) {
        if (filling) {
            pack = place == pack.end() ? pack.extend(added) : pack.splice(place, removed, added, 0);
            return;
        }
        boolean existed = !isEmpty();
        pack = pack.splice(place, removed, added, EntryLayout.marginFor(key()));
        store().put(key(), type, pack, existed);
    }

    /** Makes this the collection's body, in place of its pack. */
    final void becomeLarge(LargeValue body) {
        boolean existed = !isEmpty() && !filling;
        filling = false;
        pack = CompactCollection.EMPTY;
        paged = body;
        store().put(key(), type, body, existed);
    }

    /** Comes before each change to the paged body. */
    final void beginEdit() {
        store().beginEdit(key());
    }

    /**
     * As {@link #beginEdit}, for a change to a few elements. If the unit may be rolled back, that
     * spares it a fork of the body, and the pages that the change would then have to copy.
     *
     * @return whether the caller must pass the change's inverse to {@link #undoWith}
     */
    final boolean beginSmallEdit() {
        return store().beginSmallEdit(key());
    }

    /** The inverse is given the key's body as the change left it, which may be a fork by then. */
    final <B extends LargeValue> void undoWith(Class<B> kind, Consumer<B> inverse) {
        store().undoWith(key(), type, body -> inverse.accept(kind.cast(body)));
    }

    final void endEdit() {
        store().endEdit(key(), type);
        if (isEmpty()) {
            paged = null;
        }
    }
}
