package dev.olivine.storage;

/** The body of a large collection. Its elements are never edited, only replaced. */
sealed interface Paged permits PagedList, Dictionary {
    int size();

    long heapBytes();

    /** See {@link Owner#shedBytes}. */
    long shedBytes();

    /** A copy that shares every page. It costs one reference for each few hundred elements. */
    Paged fork();
}
