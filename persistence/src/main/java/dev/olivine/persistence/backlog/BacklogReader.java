package dev.olivine.persistence.backlog;

import org.jspecify.annotations.Nullable;

import java.io.IOException;

/** One replica's place in the {@link Backlog}. One thread reads, and any may close it. */
public final class BacklogReader implements AutoCloseable {
    public static final String TOO_FAR_BEHIND =
            "it has fallen further behind than the backlog reaches";

    private final Backlog backlog;

    /** The offset of the next byte. The backlog keeps what follows it, up to a limit. */
    volatile long offset;

    volatile @Nullable String endReason;

    BacklogReader(Backlog backlog, long offset) {
        this.backlog = backlog;
        this.offset = offset;
    }

    public long offset() {
        return offset;
    }

    /** Waits for the stream's next bytes, and returns how many it has copied. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the reading thread changes the offset.
    public int read(byte[] target) throws IOException {
        int count = backlog.read(this, target);
        offset += count;
        return count;
    }

    /** Returns why nothing more can be read, or null while it is open. */
    public @Nullable String endReason() {
        return endReason;
    }

    /** Returns whether the backlog has dropped bytes that were still to be read, for their size. */
    public boolean hasFallenBehind() {
        return TOO_FAR_BEHIND.equals(endReason);
    }

    @Override
    public void close() {
        backlog.lock.lock();
        try {
            backlog.endReader(this, "the connection was closed");
        } finally {
            backlog.lock.unlock();
        }
    }

    void requireOpen() throws IOException {
        String reason = endReason;
        if (reason != null) {
            throw new IOException(reason);
        }
    }
}
