package dev.olivine.persistence.sync;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.persistence.backlog.ReplicationStream.Subscription;
import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.DiskFile;
import dev.olivine.persistence.disk.ReadableFile;

import org.jspecify.annotations.Nullable;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A snapshot on its way to a replica or to the taker of a backup. The {@code PersistenceExecutor}
 * writes it to an unlinked file at its own pace, and the sender follows behind. So it is sent while
 * it is being made, yet a slow network holds up neither writers nor saves.
 *
 * <p>Read it on a platform thread. Closing it stops the writing, and frees the file.
 */
public final class OutgoingSnapshot implements Closeable {
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();

    @GuardedBy("lock")
    private @Nullable ReadableFile file;

    @GuardedBy("lock")
    private @Nullable Subscription subscription;

    @GuardedBy("lock")
    private @Nullable IOException failure;

    @GuardedBy("lock")
    private long size;

    @GuardedBy("lock")
    private boolean complete;

    @GuardedBy("lock")
    private boolean cancelled;

    private long readOffset;

    /** Waits for the first bytes, and returns whether they have come. */
    public boolean awaitStart(Duration patience) throws IOException {
        return await(1, patience) > 0;
    }

    /** Waits until all is written, and returns whether it is. */
    public boolean awaitEnd(Duration patience) throws IOException {
        lock.lock();
        try {
            var _ = await(Long.MAX_VALUE, patience);
            return complete;
        } finally {
            lock.unlock();
        }
    }

    /** Returns how many bytes are written so far. */
    public long size() throws IOException {
        return await(0, Duration.ZERO);
    }

    /**
     * Returns the stream from the snapshot's instant on, once that has started. The caller must
     * close it.
     */
    public Subscription takeSubscription() {
        lock.lock();
        try {
            Subscription taken = Objects.requireNonNull(subscription);
            subscription = null;
            return taken;
        } finally {
            lock.unlock();
        }
    }

    /** Waits for the next bytes, and returns how many it has copied, or -1 after the last. */
    public int read(byte[] target) throws IOException {
        ReadableFile source;
        long written;
        lock.lock();
        try {
            written = await(readOffset + 1, Duration.ofDays(1));
            source = Objects.requireNonNull(file);
        } finally {
            lock.unlock();
        }
        int count = (int) Math.min(written - readOffset, target.length);
        if (count == target.length) {
            source.read(readOffset, target);
        } else {
            byte[] rest = new byte[count];
            source.read(readOffset, rest);
            System.arraycopy(rest, 0, target, 0, count);
        }
        readOffset += count;
        return count == 0 ? -1 : count;
    }

    /** Stops the writing, and makes the reader fail. Any thread may call it. */
    public void cancel() {
        lock.lock();
        try {
            cancelled = true;
            changed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void close() throws IOException {
        lock.lock();
        try {
            cancel();
            if (subscription != null) {
                subscription.reader().close();
            }
            if (file != null) {
                file.close();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Makes the file, and has some content written to it. */
    void write(Disk disk, Path path, AtomicFile.FileContent content) throws IOException {
        try (DiskFile target = disk.create(path)) {
            try {
                use(disk.openToRead(path));
            } finally {
                disk.delete(path);
            }
            content.writeTo(new SpoolOutput(target));
        }
    }

    void setSubscription(Subscription next) {
        lock.lock();
        try {
            subscription = next;
            if (cancelled) {
                next.reader().close();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Ends the writing, with the reason if it has failed. */
    void finish(@Nullable IOException cause) {
        lock.lock();
        try {
            failure = cause;
            complete = cause == null;
            changed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    private void use(ReadableFile opened) throws IOException {
        lock.lock();
        try {
            file = opened;
            if (cancelled) {
                opened.close();
            }
            requireOpen();
        } finally {
            lock.unlock();
        }
    }

    /** Waits until so many bytes are written, or all are, and returns how many. */
    private long await(long bytes, Duration patience) throws IOException {
        lock.lock();
        try {
            long nanos = patience.toNanos();
            while (size < bytes && !complete && failure == null && !cancelled && nanos > 0) {
                nanos = changed.awaitNanos(nanos);
            }
            requireOpen();
            if (failure != null) {
                throw failure;
            }
            return size;
        } catch (InterruptedException e) {
            throw new InterruptedIOException();
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    private void requireOpen() throws InterruptedIOException {
        if (cancelled) {
            throw new InterruptedIOException("cancelled");
        }
    }

    /** Nothing is synced, so a file that is soon read and freed need never reach the disk. */
    private final class SpoolOutput extends OutputStream {
        private final DiskFile target;
        private long written;

        SpoolOutput(DiskFile target) {
            this.target = target;
        }

        @Override
        public void write(int b) throws IOException {
            write(new byte[] {(byte) b}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            target.write(written, bytes, offset, length);
            written += length;
            lock.lock();
            try {
                requireOpen();
                size = written;
                changed.signalAll();
            } finally {
                lock.unlock();
            }
        }
    }
}
