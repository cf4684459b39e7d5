package dev.olivine.protocol;

/**
 * A memory budget for buffers. A buffer reserves bytes before it grows, and releases them after.
 */
public interface MemoryAllowance {
    /** Only a buffer whose size is a power of two, and at most this, is worth recycling. */
    int MAX_RECYCLED_BYTES = 4 << 20;

    /** Grants every request. */
    MemoryAllowance UNLIMITED =
            new MemoryAllowance() {
                @Override
                public boolean reserve(long bytes) {
                    return true;
                }

                @Override
                public boolean isPlentiful() {
                    return true;
                }

                @Override
                public void release(long bytes) {}
            };

    /** Reserves memory, or returns false if the budget does not have that much. */
    boolean reserve(long bytes);

    /** Returns whether there is enough memory for buffers to be larger than needed, for speed. */
    boolean isPlentiful();

    /**
     * Returns whether a buffer of this size may be kept for speed. An idle client holds on to it,
     * so a small one is allowed for longer than a large one.
     */
    default boolean mayKeep(long bytes) {
        return isPlentiful();
    }

    void release(long bytes);

    /**
     * Like {@link #reserve}, but may wait for others to release memory. No shard may be locked.
     *
     * @param expectedBytes how much more the caller expects to need in all, with {@code bytes},
     *     before it can release anything
     */
    default boolean awaitRoom(long bytes, long expectedBytes) {
        return reserve(bytes);
    }

    /** Like {@link #awaitRoom}, but the time that the same request has waited before counts too. */
    default boolean awaitMoreRoom(long bytes, long expectedBytes) {
        return awaitRoom(bytes, expectedBytes);
    }

    /** Returns how much is reserved now, or 0 if that is not counted. */
    default long heldBytes() {
        return 0;
    }

    /** Returns an array for memory that is reserved. It may hold old bytes. */
    default byte[] newBuffer(int size) {
        return new byte[size];
    }

    /** Takes an array that nothing refers to any more, for {@link #newBuffer} to use again. */
    default void recycle(byte[] buffer) {}
}
