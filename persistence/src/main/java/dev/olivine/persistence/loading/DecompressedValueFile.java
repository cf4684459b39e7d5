package dev.olivine.persistence.loading;

import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.DiskFile;
import dev.olivine.persistence.values.ValueFiles;
import dev.olivine.storage.Bytes;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Holds the strings that another server's file has compressed, so that they can be on disk like the
 * rest until the first base takes them over. The file is unlinked as soon as it is open, so no
 * crash leaves it behind.
 */
final class DecompressedValueFile implements Closeable {
    private final DiskFile file;
    private final long address;
    private long size;

    DecompressedValueFile(Disk disk, ValueFiles values, Path beside) throws IOException {
        Path path = AtomicFile.temporary(Path.of(beside + ".values"));
        file = disk.create(path);
        try {
            address = values.addressOf(path);
            disk.delete(path);
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    /** Returns the address at which the string now lies. */
    long add(Bytes value) throws IOException {
        file.write(size, value.array(), value.offset(), value.length());
        size += value.length();
        return address + size - value.length();
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
