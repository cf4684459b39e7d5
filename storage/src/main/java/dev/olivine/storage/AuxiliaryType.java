package dev.olivine.storage;

/**
 * A type of which a keyspace holds at most one value, under no key, such as the definitions of
 * search indexes. Redis calls this a module's auxiliary data. It is in every snapshot, and so
 * survives rewrites and reaches replicas.
 *
 * <p>A value is immutable. A command that locks every shard replaces it with {@code
 * WholeKeyspace.setAuxiliary}, and is then logged like any other write.
 *
 * @param <V> the class of the value
 */
public interface AuxiliaryType<V> extends ModuleType<V> {
    /** Returns whether Redis stores the value after a snapshot's keys, instead of before them. */
    default boolean followsKeys() {
        return false;
    }

    /** Returns whether a value says nothing, so that it is neither kept nor saved. */
    boolean isEmpty(V value);

    /** Returns whether the value is dropped when a database is flushed. */
    boolean goesWith(int database);

    @Override
    default V copy(V value) {
        return value;
    }
}
