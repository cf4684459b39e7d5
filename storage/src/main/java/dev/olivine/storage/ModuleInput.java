package dev.olivine.storage;

/**
 * Gives the fields of a {@link ModuleType}'s value, in the order in which they were written. Each
 * method throws if the next field is missing or of another kind. Do not catch that.
 */
public interface ModuleInput {
    long readLong();

    float readFloat();

    double readDouble();

    /** Returns bytes in an array of their own, which the value may keep. */
    Bytes readBytes();

    /**
     * Announces memory that the value is about to allocate, and throws if there is not that much.
     * What {@link #readBytes} returns is counted already.
     */
    void reserve(long bytes);
}
