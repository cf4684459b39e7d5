package dev.olivine.storage;

/** The body of a large collection. Its elements are never edited, only replaced. */
sealed interface Paged permits PagedList, Dictionary, StreamBody {
    int size();

    long heapBytes();

    /** See {@link Owner#shedBytes}. */
    long shedBytes();

    /** A copy that shares every page. It costs one reference for each few hundred elements. */
    Paged fork();

    /** A fork that can only be read from end to end, and so may share less. */
    default Paged forkToRead() {
        return fork();
    }
}
