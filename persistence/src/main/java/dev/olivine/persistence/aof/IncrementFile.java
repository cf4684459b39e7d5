package dev.olivine.persistence.aof;

import dev.olivine.persistence.disk.DiskFile;

import java.io.Closeable;
import java.io.IOException;

/** An increment that is open for appending frames. */
public final class IncrementFile implements Closeable {
    private final DiskFile file;
    private final Frames frames;

    /** The end of the last frame that counts. After a failure, stray bytes may follow it. */
    private volatile long length;

    private volatile boolean unsynced;

    IncrementFile(DiskFile file, Frames frames, long length) {
        this.file = file;
        this.frames = frames;
        this.length = length;
    }

    long length() {
        return length;
    }

    void append(Batch batch, long timeMillis) throws IOException {
        length = batch.writeTo(file, length, frames, timeMillis);
        unsynced = true;
    }

    /** Takes back the frames after an earlier length. {@link #trim} removes their bytes. */
    void disown(long earlierLength) {
        length = earlierLength;
    }

    /** Removes stray bytes, durably. */
    void trim() throws IOException {
        file.truncate(length);
        file.sync();
    }

    /** Writes a batch as stray bytes, to learn whether the disk has room for it. */
    void probe(Batch batch, long timeMillis) throws IOException {
        batch.writeTo(file, length, frames, timeMillis);
    }

    /** One thread at a time may sync. */
    void sync() throws IOException {
        if (unsynced) {
            unsynced = false;
            file.sync();
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
