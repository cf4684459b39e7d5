package dev.olivine.server.frontend.network;

import com.google.errorprone.annotations.concurrent.GuardedBy;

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
 * A connection's input.
 *
 * <p>Normally the serving thread reads the socket directly. But a thread can wait for only one
 * thing, and a blocking read can be woken only by input. So while the serving thread waits for
 * something else, a second virtual thread reads ahead into a bounded queue, the spool. That happens
 * in three cases:
 *
 * <ul>
 *   <li>The client is blocked, as in BLPOP. Only a read can detect that it has disconnected.
 *   <li>The client is a subscriber, whose thread must wake for a message as well as for a request.
 *   <li>The client's replies have backed up. It may not read them until it has written its whole
 *       pipeline.
 * </ul>
 *
 * <p>The two threads never read the socket at once. {@link #read} returns what is spooled, and uses
 * the socket again only after the read-ahead thread has ended. That thread pauses when the spool
 * reaches {@code client-query-buffer-limit} or memory for clients runs short.
 */
final class ConnectionInput extends InputStream {
    private static final int READ_BYTES = 16 * 1024;

    /**
     * The initial size of the read-ahead buffer. It is small because every idle subscriber holds
     * one.
     */
    private static final int FIRST_READ_BYTES = 256;

    /**
     * This much is spooled even when memory is short, because a disconnect is seen only after all
     * earlier input has been read.
     */
    private static final int MIN_SPOOL_BYTES = 4 * 1024;

    private static final int CHUNK_OVERHEAD_BYTES = 32;

    /**
     * How long {@link #checkForDisconnect} waits for the read-ahead thread before it assumes that
     * the client is still connected.
     */
    private static final long DISCONNECT_CHECK_NANOS = 50_000_000;

    private final InputStream in;
    private final boolean availableMeansReadable;
    private final ClientMemoryAccount account;
    private final LongSupplier maxSpoolBytes;
    private final Runnable onEnd;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();

    @GuardedBy("lock")
    private final Queue<byte[]> spool = new ArrayDeque<>();

    @GuardedBy("lock")
    private int headOffset;

    @GuardedBy("lock")
    private boolean readAheadWanted;

    @GuardedBy("lock")
    private boolean spooling;

    private volatile boolean ended;

    /** The read-ahead thread while it is in a socket read, and otherwise null. */
    private volatile @Nullable Thread readingThread;

    private volatile long spoolBytes;
    private volatile boolean full;

    /** Whether the spool may hold data or be about to. Only the serving thread uses this. */
    private boolean mayHaveSpool;

    /**
     * Whether the socket was seen to have input that is still unread. Only the serving thread uses
     * this.
     */
    private boolean socketIsReadable;

    /**
     * Wraps a socket's input. {@code onEnd} runs on the read-ahead thread as soon as that reaches
     * the end of the input.
     */
    ConnectionInput(
            ClientSocket socket,
            ClientMemoryAccount account,
            LongSupplier maxSpoolBytes,
            Runnable onEnd)
            throws IOException {
        this.onEnd = onEnd;
        this.in = socket.input();
        this.availableMeansReadable = socket.availableMeansReadable();
        this.account = account;
        this.maxSpoolBytes = maxSpoolBytes;
    }

    /** Starts reading ahead, so that the calling thread can wait for something else. */
    void beginReadAhead() {
        mayHaveSpool = true;
        setReadAheadWanted(true);
    }

    void endReadAhead() {
        setReadAheadWanted(false);
    }

    /**
     * Returns once the socket has been read again, so that a disconnect that had already arrived
     * has been seen. A writer calls this before it hands an element to a blocked client.
     *
     * <p>A blocking socket cannot be polled, and the thread parked in its read might learn of the
     * disconnect only after the writer has run. But a thread that is unparked spuriously retries
     * the read before it parks again, so this method unparks it and waits for it to park.
     */
    @SuppressWarnings("ThreadPriorityCheck") // Without the yield, it would only time out.
    void checkForDisconnect() {
        long started = System.nanoTime();
        LockSupport.unpark(readingThread);
        while (!ended && !full && System.nanoTime() - started < DISCONNECT_CHECK_NANOS) {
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
     * Waits for input, or until {@code otherWork} is true after a {@link #wake}.
     *
     * @return true if a read will not block, and false if there is other work. Other work takes
     *     priority over the end of the input.
     */
    boolean awaitInputOr(BooleanSupplier otherWork) {
        mayHaveSpool = true;
        lock.lock();
        try {
            if (spool.isEmpty() && !spooling && availableMeansReadable && hasArrived()) {
                socketIsReadable = true;
                return true; // A busy client is spared a thread for each read.
            } else if (spool.isEmpty()) {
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
     * Waits until a condition is true after a {@link #wake}, and leaves any input in the spool.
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

    /** Makes the waiting threads check their conditions again. Any thread may call this. */
    void wake() {
        lock.lock();
        try {
            changed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    /** Whether the next read will go to the socket. Only the serving thread may ask. */
    boolean readsSocketDirectly() {
        return !mayHaveSpool;
    }

    /** Whether the next read is known not to wait. Only the serving thread may ask. */
    boolean isReadable() {
        return socketIsReadable || spoolBytes > 0;
    }

    /** Like {@link #isReadable}, but asks the socket. */
    boolean checkReadable() {
        socketIsReadable = !mayHaveSpool && availableMeansReadable && hasArrived();
        return isReadable();
    }

    long spoolBytes() {
        return spoolBytes;
    }

    /**
     * Lets a paused read-ahead check for memory again. It is called on every timer tick, because
     * other clients free memory without notifying this one.
     */
    void recheckMemory() {
        if (full) {
            wake();
        }
    }

    /** Whether reading ahead has stopped at its limit. */
    boolean isFull() {
        return full;
    }

    /** Whether reading ahead has stopped at its limit while the client has sent still more. */
    boolean isFullWithInputPending() {
        return full && hasArrived();
    }

    private boolean hasArrived() {
        try {
            return in.available() > 0;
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
        socketIsReadable = false;
        int count = mayHaveSpool ? readSpool(target, offset, length) : 0;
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
                mayHaveSpool = false;
                return 0;
            }
            int count = Math.min(length, head.length - headOffset);
            System.arraycopy(head, headOffset, target, offset, count);
            headOffset += count;
            if (headOffset == head.length) {
                headOffset = 0;
                spool.remove();
                addToSize(-head.length, -CHUNK_OVERHEAD_BYTES);
            }
            return count;
        } finally {
            lock.unlock();
        }
    }

    private void setReadAheadWanted(boolean readAheadWanted) {
        lock.lock();
        try {
            this.readAheadWanted = readAheadWanted;
            if (readAheadWanted) {
                startSpooling();
            }
            changed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    private void startSpooling() {
        if (!spooling && !ended) {
            spooling = true;
            Thread.ofVirtual().name("olivine-read-ahead").start(this::readAhead);
        }
    }

    private void readAhead() {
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

    /**
     * Adds what was read to the spool, waits until the spool has space, and returns whether to read
     * again.
     */
    private boolean store(byte[] buffer, int count) {
        lock.lock();
        try {
            if (count > 0) {
                spool.add(Arrays.copyOf(buffer, count));
                addToSize(count, CHUNK_OVERHEAD_BYTES);
                changed.signalAll();
            }
            while (count >= 0
                    && readAheadWanted
                    && spoolBytes >= MIN_SPOOL_BYTES
                    && (spoolBytes >= maxSpoolBytes.getAsLong() || !account.hasRoomForBacklog())) {
                full = true;
                changed.awaitUninterruptibly();
            }
            full = false;
            ended = count < 0;
            // If the spool is empty, the serving thread may be waiting for this one to read.
            spooling = !ended && (readAheadWanted || spool.isEmpty());
            changed.signalAll();
            return spooling;
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    @SuppressWarnings("NonAtomicVolatileUpdate") // Written only under the lock.
    private void addToSize(int bytes, int overhead) {
        spoolBytes += bytes;
        account.charge((long) bytes + overhead);
    }
}
