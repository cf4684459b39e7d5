package dev.olivine.storage.value;

/** The body of a large collection. Its elements are never edited, only replaced. */
public sealed interface LargeValue permits LargeList, LargeMemberTable, LargeStream, ModuleBody {
    int size();

    long heapBytes();

    /** See {@code CopyOnWriteToken.shedBytes}. */
    long shedBytes();

    /** A copy that shares every page. It costs one reference for each few hundred elements. */
    LargeValue fork();

    /** A fork that can only be read from end to end, and so may share less. */
    default LargeValue forkToRead() {
        return fork();
    }

    /** Says that a fork will not be read again, so that the original need not copy for it. */
    default void release() {}
}
