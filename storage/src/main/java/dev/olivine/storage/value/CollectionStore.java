package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CollectionLimits;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.Key;
import dev.olivine.storage.KeyHasher;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.compact.CompactStore;

import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * The database as a collection sees it: where the collection reports its edits, and where it gets
 * its settings. The caller of each method holds the lock of the key's shard.
 *
 * <p>A compact collection is edited in place between {@link #beginCompactEdit} and {@link
 * #endCompactEdit}, and a large one between {@link #beginEdit} and {@link #endEdit}, so that the
 * database can first save it for a snapshot or a rollback, and afterwards count its new size and
 * tell the observers.
 *
 * <p>Keep this to one implementation: the JIT then inlines its calls, which every edit makes.
 */
public interface CollectionStore extends CompactStore {
    /**
     * Stores a large value, and returns its number in its table. {@code existed} means what it does
     * for a compact collection.
     */
    int put(Key key, ValueType type, LargeValue body, boolean existed);

    /** Must be called before a large value is changed. */
    void beginEdit(Key key);

    /**
     * Replaces {@link #beginEdit} for a change to a few elements. If the change may be rolled back,
     * this saves forking the value, and copying the pages that the change touches.
     *
     * @return whether the caller must pass the change's inverse to {@link #undoWith}
     */
    boolean beginSmallEdit(Key key);

    /** Records a change's inverse. It is given the key's value, which may be a fork by then. */
    void undoWith(Key key, ValueType type, Consumer<LargeValue> inverse);

    /** Must be called after a large collection was changed. Removes the key if it is now empty. */
    void endEdit(Key key, ValueType type, int bodyNumber);

    /**
     * Replaces {@link #endEdit} for a value that may be empty, as a stream may.
     *
     * @param observed false for bookkeeping, which is no change for WATCH and reaches no observer
     */
    void endEditKeepingKey(Key key, boolean observed);

    /**
     * Returns whether {@link #beginEdit} would fork the key's value, for a snapshot or a rollback.
     */
    boolean forksBeforeEdit(Key key);

    /** Removes a hash's field if its deadline has passed, and returns whether it did. */
    boolean expireField(Key key, LargeMemberTable fields, Bytes name);

    /** Counts a field that the caller has removed as expired, for INFO. */
    void countExpiredField(Key key);

    /** Returns whether a field with this deadline is to be taken as gone. */
    boolean isDue(long deadline);

    /** Returns the sizes at which compact collections become large ones. */
    CompactLimits compactLimits();

    /** Returns the most that one collection may hold. */
    CollectionLimits collectionLimits();

    /** Returns the keyspace's hash, for the names of members. */
    KeyHasher hasher();

    /** Returns the random generator of the key's shard. */
    RandomGenerator random(Key key);
}
