package dev.olivine.storage.value;

/** A value that is kept beside its entry instead of inside it, and that can be forked cheaply. */
public sealed interface LargeValue
        permits LargeList, LargeMemberTable, LargeStream, LargeString, ModuleBody {
    int size();

    long heapBytes();

    /** Returns the total size of what this value has stopped using, which a fork may still hold. */
    long discardedBytes();

    /** Returns a copy that shares memory with this value until either of them is edited. */
    LargeValue fork();

    /** Returns a fork that is only read from end to end, and so may leave out indexes. */
    default LargeValue forkToRead() {
        return fork();
    }

    /** Returns whether it has state that Redis 8.8 can hold and Valkey cannot. */
    default boolean hasRedisOnlyState() {
        return false;
    }

    /** Says that a fork will not be read again, so that the original need not copy for it. */
    default void release() {}
}
