package dev.olivine.storage;

import org.jspecify.annotations.Nullable;

/**
 * A type of value that an extension adds, such as a JSON document or a Bloom filter. Redis calls
 * these module types, and they are stored in its format for them.
 *
 * <p>A value is any mutable object. It needs no lock of its own, because commands reach it through
 * a {@code ModuleValue}, which copies it before an edit if a snapshot or another key still shares
 * it. Several threads may read a shared value at once, so reading a value must not change it.
 *
 * <p>Implement {@code TypeExtension}, which adds the type's commands to this interface.
 *
 * @param <V> the class of the values
 */
public interface ModuleType<V> {
    /**
     * Returns the name that TYPE gives and that identifies stored values: exactly nine characters
     * out of {@code A-Z a-z 0-9 - _}.
     */
    String name();

    /** Returns the version of the form that {@link #write} produces, from 0 to 1023. */
    default int version() {
        return 0;
    }

    /**
     * Returns the highest version that {@link #read} takes, which may be one that a peer writes.
     */
    default int latestReadableVersion() {
        return version();
    }

    /**
     * Returns the heap that a value takes, which counts against {@code maxmemory}. It is called
     * after every edit, so keep a running total instead of walking the value.
     */
    long heapBytes(V value);

    /** Returns an equal value. An edit to either of the two must not show in the other. */
    V copy(V value);

    /** Returns what {@link #copy} allocates. It is less than the value if the two share parts. */
    default long copyBytes(V value) {
        return heapBytes(value);
    }

    /**
     * For a type whose copies share parts, returns a running total of the parts that edits have
     * made a value stop using. A snapshot that has a copy still holds them, and is charged for
     * that.
     */
    default long discardedBytes(V value) {
        return 0;
    }

    /**
     * Returns the array that a command on a value will probably read first, or null, so that a
     * pipeline can prefetch it. No lock is held, so any field may be stale or not yet set.
     */
    default byte @Nullable [] guessArray(V value) {
        return null;
    }

    /**
     * Writes a value for a snapshot or for DUMP. Equal values must give the same fields in the same
     * order, because a start compares a dump with a log by them.
     */
    void write(V value, ModuleOutput out);

    /**
     * Reads all the fields that {@link #write} wrote. They may come from a client's RESTORE, so
     * check them, and {@linkplain ModuleInput#reserve reserve} memory before allocating it.
     *
     * @param version the {@link #version} that wrote them, up to {@link #latestReadableVersion}
     * @throws IllegalArgumentException if the fields make no valid value. Its message is shown.
     */
    V read(ModuleInput in, int version);
}
