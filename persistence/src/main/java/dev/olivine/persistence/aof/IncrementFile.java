package dev.olivine.persistence.aof;

import dev.olivine.persistence.disk.DiskFile;
import dev.olivine.persistence.values.ValueFiles;

import java.io.Closeable;
import java.io.IOException;

/**
 * An increment, which is Redis's word for a log file that follows the base, while it is open for
 * appending frames.
 */
public final class IncrementFile implements Closeable {
    private final DiskFile file;
    private final SyncedLength synced;
    private final FrameFormat frames;
    private final ValueFiles values;
    private final long address;

    /** The end of the last good frame. After a failed write, stray bytes may follow it. */
    private volatile long length;

    private volatile boolean unsynced;
    private volatile long syncedLength;

    /**
     * Wraps a file that is synced up to {@code length}, and to which {@code values} has given an
     * address.
     */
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

    FrameFormat frames() {
        return frames;
    }

    /** Returns the address at which the next frame will start. */
    long endAddress() {
        return address + length;
    }

    /**
     * Lets the values that were appended so far leave memory. Their frames may not be taken back
     * after this.
     */
    void publish() {
        values.writtenTo(endAddress());
    }

    void append(FrameBuffer frame, long timeMillis) throws IOException {
        length = frame.writeTo(file, length, frames, timeMillis);
        unsynced = true;
    }

    /** Appends frames from the queue. After a failure, it can be asked to write them again. */
    void append(QueueRing.RingRange frames) throws IOException {
        frames.writeTo(file);
        length = frames.to();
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

    /** Writes a frame as stray bytes, to learn whether the disk has space for it. */
    void probe(FrameBuffer frame, long timeMillis) throws IOException {
        frame.writeTo(file, length, frames, timeMillis);
    }

    /** Syncs what was appended. Only one thread at a time may call it. */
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
