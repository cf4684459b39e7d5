package dev.olivine.protocol;

/** The memory that buffers may grow into. A buffer asks first, and gives back what it drops. */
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

    /** Asks for memory without which the work fails. */
    boolean reserve(long bytes);

    /** Whether a buffer may be larger than it has to be, for speed. */
    boolean isPlentiful();

    void release(long bytes);
}
