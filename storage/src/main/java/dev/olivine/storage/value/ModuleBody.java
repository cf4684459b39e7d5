package dev.olivine.storage.value;

import dev.olivine.storage.ModuleOutput;
import dev.olivine.storage.ModuleType;
import dev.olivine.storage.WrongTypeException;

import org.jspecify.annotations.Nullable;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * The value of a {@link ModuleType} as a table holds it.
 *
 * <p>The type knows nothing of snapshots, so this class copies on write for it, a whole value at a
 * time. A fork shares the value and a count of the bodies that do. A body that is edited while that
 * count is above one first takes a copy, and only then lowers the count, so the last body never
 * edits what another is still copying. The count is atomic because forks live in other shards and
 * on the snapshot's thread. A body that is dropped without {@link #release} costs one needless
 * copy.
 */
public final class ModuleBody<V> implements LargeValue {
    /** This object and its count. */
    private static final int OBJECT_BYTES = 48;

    private final ModuleType<V> type;
    private V value;

    /**
     * Null until the first fork, which saves most values an object and their edits a cache miss.
     */
    private @Nullable AtomicInteger sharers;

    private long discardedBytes;

    public ModuleBody(ModuleType<V> type, V value) {
        this(type, value, null);
    }

    private ModuleBody(ModuleType<V> type, V value, @Nullable AtomicInteger sharers) {
        this.type = type;
        this.value = value;
        this.sharers = sharers;
    }

    public ModuleType<V> type() {
        return type;
    }

    /** Writes the value's fields. */
    public void writeTo(ModuleOutput out) {
        type.write(value, out);
    }

    /** Returns 1: the store sees no elements in the value, and never removes it as empty. */
    @Override
    public int size() {
        return 1;
    }

    @Override
    public long heapBytes() {
        return OBJECT_BYTES + type.heapBytes(value);
    }

    @Override
    public long discardedBytes() {
        return discardedBytes + type.discardedBytes(value);
    }

    @Override
    public ModuleBody<V> fork() {
        sharers = sharers == null ? new AtomicInteger(1) : sharers;
        sharers.incrementAndGet();
        return new ModuleBody<>(type, value, sharers);
    }

    @Override
    public void release() {
        if (sharers != null) {
            sharers.decrementAndGet();
        }
    }

    /** See {@link ModuleType#guessArray}. A caller that holds no lock may see a body half made. */
    public byte @Nullable [] guessArray() {
        V seen = value;
        return seen == null ? null : type.guessArray(seen);
    }

    /** Returns this body as one of a given type, or throws {@link WrongTypeException}. */
    @SuppressWarnings("unchecked") // A keyspace has one type for each name.
    <W> ModuleBody<W> as(ModuleType<W> wanted) {
        if (!wanted.name().equals(type.name())) {
            throw new WrongTypeException();
        }
        return (ModuleBody<W>) this;
    }

    boolean isShared() {
        return sharers != null && sharers.get() > 1;
    }

    long copyBytes() {
        return OBJECT_BYTES + type.copyBytes(value);
    }

    /** Returns the value, only to be read. */
    public V value() {
        return value;
    }

    /** Returns the value, which no other body shares from now on. */
    V valueToEdit() {
        if (isShared()) {
            long total = discardedBytes() + copyBytes();
            value = type.copy(value);
            discardedBytes = total - type.discardedBytes(value);
            release();
            sharers = null;
        }
        return value;
    }
}
