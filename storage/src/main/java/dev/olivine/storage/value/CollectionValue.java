package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CollectionLimits;
import dev.olivine.storage.Element;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.compact.CompactValue;
import dev.olivine.storage.table.PackedEntry;

import org.jspecify.annotations.Nullable;

import java.util.Objects;
import java.util.function.Consumer;

/**
 * A list, set, sorted set or hash as one command sees it. An absent key is an empty collection: the
 * first element creates the key, and the key is removed with the last.
 *
 * <p>A small collection is a {@link CompactValue} inside its entry, and a large one is a {@link
 * LargeValue} beside it. Either way it is edited in place, and each edit is reported to the {@link
 * CollectionStore}. So what it shows is valid only until it next changes, and must be copied before
 * it is put into the same collection. This object is valid until its key changes by other means.
 *
 * <p>One object shows many collections in turn, which {@link CollectionViews} explains.
 */
public abstract sealed class CollectionValue permits ListValue, MemberCollection {
    /** Shows the element or value that is being read or written. */
    final Element element = new Element();

    private final ValueType type;
    private @Nullable CollectionStore store;
    private @Nullable Key key;

    @Nullable LargeValue large;

    /** The large value's number in its table, which finds it there without the key. */
    private int bodyNumber;

    /** The compact form, which is empty while the collection is large. */
    CompactValue compact;

    /** Whether the collection is not in the table yet, so that its edits are not reported. */
    private boolean filling;

    /** Is set for a collection that stops being filled when it becomes large. */
    private @Nullable Runnable beforeStoringLarge;

    CollectionValue(ValueType type, CompactValue compact) {
        this.type = type;
        this.compact = compact;
    }

    /**
     * Shows what a lookup has found.
     *
     * @param store null for a snapshot's collection, which can only be read
     * @param entry null if the key is absent
     */
    @SuppressWarnings("ReferenceEquality") // Storing a reference costs a collector's barrier.
    final void open(@Nullable CollectionStore store, @Nullable Key key, @Nullable Entry entry) {
        if (this.store != store) {
            this.store = store;
        }
        this.key = key;
        this.large = entry == null ? null : entry.bodyOfType(type);
        bodyNumber = entry == null || large == null ? 0 : entry.packed().bodyNumber();
        filling = false;
        openCompact(compactBytes(entry));
    }

    /** Lets go of all that could be large: the collection, and the request that named it. */
    void close() {
        key = null;
        large = null;
        compact.close();
        element.set(Bytes.EMPTY);
    }

    /** Returns an entry's compact form, or no bytes if the collection is large or absent. */
    private static Bytes compactBytes(@Nullable Entry entry) {
        byte[] array = Bytes.EMPTY.array();
        int offset = 0;
        int length = 0;
        if (entry != null && entry.body == null) {
            PackedEntry packed = entry.packed();
            array = packed.array();
            offset = packed.valueOffset();
            length = packed.valueLength();
        }
        // The compiler can do without an object that is made in only one place.
        return new Bytes(array, offset, length);
    }

    public final int size() {
        return large == null ? compact.count() : large.size();
    }

    public final boolean isEmpty() {
        return size() == 0;
    }

    /** Returns what OBJECT ENCODING gives: the name of Redis's nearest encoding. */
    public abstract String encoding();

    /** Returns about how much heap a copy of every element would take. */
    public final long heapBytes() {
        return large == null ? compact.length() : large.heapBytes();
    }

    /**
     * Throws {@code TableFullException} unless it could take so many more elements, of some length
     * in all. A command that adds to a stored collection asks this before it changes anything.
     */
    public final void requireRoom(int elements, long length) {
        long slabBytes = large instanceof LargeMemberTable members ? members.slabBytes() : 0;
        store().collectionLimits()
                .require(
                        type,
                        (long) size() + elements,
                        slabBytes + CollectionLimits.slabBytesFor(elements, length));
    }

    /** Removes every element of a collection that exists, in constant time. */
    public final void clear() {
        store().removeEmptied(key(), type);
        large = null;
        openCompact(Bytes.EMPTY);
    }

    /**
     * Keeps an empty collection out of the table until {@link #endFilling}, so that many elements
     * cost one change, and whatever the key holds can be read meanwhile. If that call never comes,
     * nothing changes. A collection that has elements goes on being edited in place.
     */
    public final void beginFilling() {
        if (isEmpty()) {
            filling = true;
            compact.attach(null, null);
        }
    }

    /**
     * As {@link #beginFilling}, but it is stored once it is large, so that its memory counts. Until
     * then its shard need not be locked.
     *
     * @param lock is run first if that happens, and must leave the shard locked
     */
    public final void beginLoading(Runnable lock) {
        beginFilling();
        beforeStoringLarge = lock;
    }

    /** Returns the stored form of a compact collection that is being filled, or else no bytes. */
    public final Bytes filledBytes() {
        return filling && compact.count() > 0 ? compact.bytes() : Bytes.EMPTY;
    }

    /** Stores what was filled in place of whatever the key holds, unless it is empty. */
    public final void endFilling() {
        if (!filling) {
            return;
        }
        filling = false;
        if (large != null) {
            requireRoom(0, 0);
            bodyNumber = store().put(key(), type, large, false);
        } else if (compact.count() > 0) {
            compact.storeIn(store(), key(), false);
        }
        attachCompact();
    }

    /** Shows a stored compact form, or with no bytes an empty one. */
    void openCompact(Bytes stored) {
        compact.open(stored);
        attachCompact();
    }

    /** Stores a compact form that was built apart, in place of the present one. */
    final void replaceCompact(CompactValue form) {
        if (!filling) {
            form.storeIn(store(), key(), !isEmpty());
        }
        compact.close();
        compact = form;
    }

    /** Stores a large value in place of the compact form. */
    final void becomeLarge(LargeValue body) {
        boolean existed = !isEmpty() && !filling;
        if (filling && beforeStoringLarge != null) {
            beforeStoringLarge.run();
            filling = false;
        }
        large = body;
        openCompact(Bytes.EMPTY);
        if (!filling) {
            bodyNumber = store().put(key(), type, body, existed);
        }
    }

    final boolean isFilling() {
        return filling;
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

    /** Must be called before each change to the large value. */
    final void beginEdit() {
        if (!filling) {
            store().beginEdit(key());
        }
    }

    /** See {@link CollectionStore#beginSmallEdit}. */
    final boolean beginSmallEdit() {
        return !filling && store().beginSmallEdit(key());
    }

    /** See {@link CollectionStore#undoWith}. */
    final <B extends LargeValue> void undoWith(Class<B> kind, Consumer<B> inverse) {
        store().undoWith(key(), type, body -> inverse.accept(kind.cast(body)));
    }

    final void endEdit() {
        if (!filling) {
            store().endEdit(key(), type, bodyNumber);
        }
        if (isEmpty()) {
            large = null;
        }
    }

    /** Sends the edits of the compact form to this collection's key, unless it is being filled. */
    private void attachCompact() {
        compact.attach(filling ? null : store, key);
    }
}
