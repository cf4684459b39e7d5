package dev.olivine.persistence.aof;

import dev.olivine.persistence.disk.DiskFile;
import dev.olivine.persistence.values.ValueFiles;

import java.io.Closeable;
import java.io.IOException;

/** An increment that is open for appending frames. */
public final class IncrementFile implements Closeable {
    private final DiskFile file;
    private final SyncedLength synced;
    private final FrameFormat frames;
    private final ValueFiles values;
    private final long address;

    /** The end of the last frame that counts. After a failure, stray bytes may follow it. */
    private volatile long length;

    private volatile boolean unsynced;
    private volatile long syncedLength;

    /** Takes the address that {@code values} gave the file. */
    IncrementFile(
            DiskFile file,
            SyncedLength synced,
            FrameFormat frames,
            long length,
            ValueFiles values,
            long address) {
        this.values = values;
        this.address = address;
        this.file = file;
        this.frames = frames;
        this.length = length;
        this.synced = synced;
        noteSynced(length);
        publish();
    }

    long length() {
        return length;
    }

    /** The address at which the next frame will start. */
    long endAddress() {
        return address + length;
    }

    /** Lets the values that were appended so far leave memory. Their frames must count for good. */
    void publish() {
        values.writtenTo(endAddress());
    }

    void append(FrameBuffer batch, long timeMillis) throws IOException {
        length = batch.writeTo(file, length, frames, timeMillis);
        unsynced = true;
    }

    /** Takes back the frames after an earlier length. {@link #trim} removes their bytes. */
    void takeBackTo(long earlierLength) {
        length = earlierLength;
    }

    /** Removes stray bytes, durably. */
    void trim() throws IOException {
        file.truncate(length);
        file.sync();
    }

    /** Writes a batch as stray bytes, to learn whether the disk has room for it. */
    void probe(FrameBuffer batch, long timeMillis) throws IOException {
        batch.writeTo(file, length, frames, timeMillis);
    }

    /** One thread at a time may sync. */
    void sync() throws IOException {
        if (unsynced) {
            unsynced = false;
            long written = length;
            file.sync();
            noteSynced(written);
        }
    }

    @Override
    public void close() throws IOException {
        try (file;
                synced) {
            if (!unsynced && syncedLength == length) {
                synced.delete();
            }
        }
    }

    private void noteSynced(long bytes) {
        syncedLength = bytes;
        synced.note(bytes);
    }
}
