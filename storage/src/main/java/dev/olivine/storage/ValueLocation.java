package dev.olivine.storage;

import java.util.zip.CRC32C;

/**
 * Where a value lies on disk, with the length and checksum that verify it.
 *
 * @param address a file and an offset, which only the persistence module can decode
 */
public record ValueLocation(long address, int length, int checksum) {
    /** The address of a value that is not known to be on disk. */
    public static final long NO_ADDRESS = 0;

    /** Returns whether these bytes are the value. */
    public boolean matches(Bytes value) {
        return value.length() == length && checksumOf(value) == checksum;
    }

    public static int checksumOf(Bytes value) {
        CRC32C checksum = new CRC32C();
        checksum.update(value.array(), value.offset(), value.length());
        return (int) checksum.getValue();
    }
}
