package dev.olivine.storage.table;

/**
 * The sizes of the blocks in a slab: steps of 8 bytes up to 256, and then eight steps to each
 * doubling. So rounding up wastes at most 7 bytes or a ninth of a block.
 */
final class SizeClasses {
    /** A free block holds its class and two links. */
    static final int MIN_BYTES = 16;

    static final int MAX_BYTES = 16 * 1024;
    static final int ALIGNMENT = 8;

    private static final int LINEAR_BYTES = 256;
    private static final int LAST_LINEAR = LINEAR_BYTES / ALIGNMENT;
    private static final int STEP_BITS = 3;
    private static final int STEPS = 1 << STEP_BITS;

    private SizeClasses() {}

    /** Returns the smallest class that holds this many bytes. Classes run from 2 to 80. */
    static int of(int bytes) {
        if (bytes <= LINEAR_BYTES) {
            return (Math.max(bytes, MIN_BYTES) + ALIGNMENT - 1) / ALIGNMENT;
        }
        int doublings =
                Integer.numberOfLeadingZeros(LINEAR_BYTES)
                        - Integer.numberOfLeadingZeros(bytes - 1);
        int step = ((bytes - 1) / (LINEAR_BYTES / STEPS)) >>> doublings;
        return LAST_LINEAR + 1 + doublings * STEPS + step - STEPS;
    }

    static int bytes(int sizeClass) {
        if (sizeClass <= LAST_LINEAR) {
            return sizeClass * ALIGNMENT;
        }
        int steps = sizeClass - LAST_LINEAR - 1;
        int inFirstDoubling = (STEPS + 1 + (steps & (STEPS - 1))) * (LINEAR_BYTES / STEPS);
        return inFirstDoubling << (steps >>> STEP_BITS);
    }
}
