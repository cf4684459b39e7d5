package dev.olivine.storage;

/** Takes the fields of a {@link ModuleType}'s value. {@link ModuleInput} reads them back. */
public interface ModuleOutput {
    /** Writes a number of either sign. From 0 to 63 it takes two bytes, and a negative one ten. */
    void writeLong(long value);

    void writeFloat(float value);

    void writeDouble(double value);

    void writeBytes(Bytes value);
}
