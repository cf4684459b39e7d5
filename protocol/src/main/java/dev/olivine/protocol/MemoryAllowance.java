package dev.olivine.protocol;

/**
 * A memory budget for buffers. A buffer reserves bytes before it grows, and releases them after.
 */
public interface MemoryAllowance {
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

    void release(long bytes);
}
