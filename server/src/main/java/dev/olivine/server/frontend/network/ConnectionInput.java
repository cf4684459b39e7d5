package dev.olivine.server.frontend.network;

import dev.olivine.server.engine.memory.ClientMemoryAccount;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * A connection's input. Reads go straight to the socket, except that while the serving thread has
 * to wait for something else, a second thread can read ahead into a bounded spool. That lets a
 * client finish writing its pipeline and turn to its replies, and lets the serving thread be woken
 * by something other than input.
 */
final class ConnectionInput extends InputStream {
    private static final int READ_BYTES = 16 * 1024;

    /** An idle subscriber holds a buffer of this size for as long as it listens. */
    private static final int FIRST_READ_BYTES = 256;

    /** Spooled even when memory is short: a disconnect shows only after all that was sent. */
    private static final int MIN_SPOOL_BYTES = 4 * 1024;

    private static final int CHUNK_OVERHEAD_BYTES = 32;

    /**
     * How long a writer waits for a thread that gets no turn, before it takes the client to be
     * there.
     */
    private static final long CATCH_UP_NANOS = 50_000_000;

    private final InputStream in;
    private final ClientMemoryAccount account;
    private final LongSupplier maxSpoolBytes;
    private final Runnable onEnd;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    private final Queue<byte[]> spool = new ArrayDeque<>();
    private int headOffset;
    private boolean wanted;
    private boolean spooling;
    private volatile boolean ended;

    /** The thread that reads ahead, while it is in a read. */
    private volatile @Nullable Thread readingThread;

    private volatile long spoolBytes;
    private volatile boolean full;

    /** Whether there may be a spool. Only the serving thread uses it. */
    private boolean engaged;

    /** Takes what to run as soon as reading ahead meets the end of the input. */
    ConnectionInput(
            InputStream in,
            ClientMemoryAccount account,
            LongSupplier maxSpoolBytes,
            Runnable onEnd) {
        this.onEnd = onEnd;
        this.in = in;
        this.account = account;
        this.maxSpoolBytes = maxSpoolBytes;
    }

    /** Keeps reading on another thread, while this one waits for something else. */
    void beginReadAhead() {
        engaged = true;
        setWanted(true);
    }

    void endReadAhead() {
        setWanted(false);
    }

    /**
     * Returns once the socket has been read since this call, so that a disconnect which had arrived
     * has been seen. It is for a writer that is about to hand a blocked client an element.
     *
     * <p>A socket cannot be polled, and the thread that is parked in its read may learn of the end
     * only after the writer has run. But woken for no reason, it tries the read again before it
     * parks.
     */
    @SuppressWarnings("ThreadPriorityCheck") // Without the yield it would only take its patience.
    void catchUp() {
        long started = System.nanoTime();
        LockSupport.unpark(readingThread);
        while (!ended && !full && System.nanoTime() - started < CATCH_UP_NANOS) {
            Thread reader = readingThread;
            if (reader != null
                    && reader.getState() == Thread.State.WAITING
                    && readingThread != null) {
                return;
            }
            Thread.yield();
        }
    }

    /**
     * Waits for input, or until a {@link #wake} finds that there is other work.
     *
     * @return whether to read now, which will not wait. The end of the input comes after that work.
     */
    boolean awaitInputOr(BooleanSupplier otherWork) {
        engaged = true;
        lock.lock();
        try {
            if (spool.isEmpty()) {
                startSpooling();
            }
            while (spool.isEmpty()) {
                if (otherWork.getAsBoolean()) {
                    return false;
                } else if (ended) {
                    break;
                }
                changed.awaitUninterruptibly();
            }
            return true;
        } finally {
            lock.unlock();
        }
    }

    /**
     * Waits until a {@link #wake} finds a condition true, and leaves any input in the spool.
     *
     * @return false if the input ended first
     */
    boolean awaitUnlessEnded(BooleanSupplier condition) {
        lock.lock();
        try {
            while (!ended && !condition.getAsBoolean()) {
                changed.awaitUninterruptibly();
            }
            return !ended;
        } finally {
            lock.unlock();
        }
    }

    /** Makes whoever waits here look again. Any thread may call it. */
    void wake() {
        lock.lock();
        try {
            changed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    long spoolBytes() {
        return spoolBytes;
    }

    /** For the janitor, each tick: other clients give memory back without telling this one. */
    void lookForRoom() {
        if (full) {
            wake();
        }
    }

    /** Whether reading ahead has stopped at its limit. */
    boolean isFull() {
        return full;
    }

    /** Whether the client has sent more, and reading ahead has stopped at its limit. */
    boolean isJammed() {
        try {
            return full && in.available() > 0;
        } catch (IOException e) {
            return false; // The socket is closed already.
        }
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        int count = engaged ? readSpool(target, offset, length) : 0;
        // If the other thread met the end of the stream or an error, this read meets it again.
        return count > 0 ? count : in.read(target, offset, length);
    }

    private int readSpool(byte[] target, int offset, int length) {
        lock.lock();
        try {
            while (spool.isEmpty() && spooling) {
                changed.awaitUninterruptibly();
            }
            byte[] head = spool.peek();
            if (head == null) {
                engaged = false;
                return 0;
            }
            int count = Math.min(length, head.length - headOffset);
            System.arraycopy(head, headOffset, target, offset, count);
            headOffset += count;
            if (headOffset == head.length) {
                headOffset = 0;
                spool.remove();
                count(-head.length, -CHUNK_OVERHEAD_BYTES);
            }
            return count;
        } finally {
            lock.unlock();
        }
    }

    private void setWanted(boolean wanted) {
        lock.lock();
        try {
            this.wanted = wanted;
            if (wanted) {
                startSpooling();
            }
            changed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    private void startSpooling() {
        if (!spooling && !ended) {
            spooling = true;
            Thread.ofVirtual().name("olivine-read-ahead").start(this::spool);
        }
    }

    private void spool() {
        byte[] buffer = new byte[FIRST_READ_BYTES];
        int count = 0;
        while (store(buffer, count)) {
            if (count == FIRST_READ_BYTES && buffer.length < READ_BYTES) {
                buffer = new byte[READ_BYTES];
            }
            readingThread = Thread.currentThread();
            try {
                count = in.read(buffer);
            } catch (IOException e) {
                count = -1;
            }
            readingThread = null;
            if (count < 0) {
                onEnd.run();
            }
        }
    }

    /** Adds what was read, waits for room, and says whether to read again. */
    private boolean store(byte[] buffer, int count) {
        lock.lock();
        try {
            if (count > 0) {
                spool.add(Arrays.copyOf(buffer, count));
                count(count, CHUNK_OVERHEAD_BYTES);
                changed.signalAll();
            }
            while (count >= 0
                    && wanted
                    && spoolBytes >= MIN_SPOOL_BYTES
                    && (spoolBytes >= maxSpoolBytes.getAsLong() || !account.hasRoomForBacklog())) {
                full = true;
                changed.awaitUninterruptibly();
            }
            full = false;
            ended = count < 0;
            // With nothing spooled, the serving thread may be counting on this one to read.
            spooling = !ended && (wanted || spool.isEmpty());
            changed.signalAll();
            return spooling;
        } finally {
            lock.unlock();
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Written only under the lock.
    private void count(int bytes, int overhead) {
        spoolBytes += bytes;
        account.charge((long) bytes + overhead);
    }
}
