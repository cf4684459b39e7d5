package dev.olivine.server.frontend.network;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.protocol.RespWriter;
import dev.olivine.server.engine.memory.ClientMemoryAccount;

import org.jspecify.annotations.Nullable;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.SocketException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * Writes a connection's replies to its socket, in order.
 *
 * <p>Normally the serving thread writes them itself, with no lock and no copy. But a client may
 * send a long pipeline before it reads anything, and a thread that is blocked in a write would
 * never read the rest: both ends would wait forever.
 *
 * <p>So each direct write publishes a number in {@link #state}. If the timer finds the same number
 * on two consecutive ticks, it calls {@link #takeOver} and starts a new serving thread, whose
 * replies go to a backlog. The stalled thread becomes the backlog's writer, and ends when the
 * backlog is empty; direct writes then resume. A compare-and-set on {@link #state} decides the race
 * between a write that finishes and the takeover.
 */
final class ConnectionOutput {
    private static final long IDLE = 0;
    private static final long TAKEN_OVER = -1;

    /**
     * A long write is split into slices of this size, so that a slow client counts as active. The
     * JDK writes at most 128 KB with one system call, and Linux puts a little under 64 KB in a
     * packet. So a slice is two packets, where 128 KB would leave a few bytes for a third.
     */
    static final int SLICE_BYTES = 127 * 1024;

    private static final int CHUNK_OVERHEAD_BYTES = 64;

    /** Is told of each slice that has been written to the socket. */
    interface WriteProgress {
        void sent(int bytes);
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record UnsentChunk(byte[] bytes, int length) {
        long cost() {
            return (long) bytes.length + CHUNK_OVERHEAD_BYTES;
        }
    }

    private final OutputStream out;
    private final ClientMemoryAccount account;
    private final WriteProgress progress;

    /** The number of the direct write in progress, or {@link #IDLE}, or {@link #TAKEN_OVER}. */
    private final AtomicLong state = new AtomicLong(IDLE);

    private long writes;
    private int directLength;
    private int directCapacity;

    /** The value of {@link #state} at the previous tick. Only the timer thread uses this. */
    private long stateAtLastTick;

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition drained = lock.newCondition();

    @GuardedBy("lock")
    private final Queue<UnsentChunk> backlog = new ArrayDeque<>();

    private final AtomicLong backlogBytes = new AtomicLong();

    @GuardedBy("lock")
    private @Nullable Runnable whenDrained;

    ConnectionOutput(OutputStream out, ClientMemoryAccount account, WriteProgress progress) {
        this.out = out;
        this.account = account;
        this.progress = progress;
    }

    /** Returns the bytes that are waiting for a stalled client. */
    long backlogBytes() {
        return backlogBytes.get();
    }

    /**
     * Sends and empties a buffer of replies.
     *
     * @return false if another thread took the connection over during the write. The caller must
     *     then stop serving it.
     */
    boolean send(RespWriter replies) throws IOException {
        if (state.get() == TAKEN_OVER && enqueue(replies)) {
            return true;
        }
        byte[] bytes = replies.buffer();
        int length = replies.size();
        directLength = length;
        directCapacity = bytes.length;
        long writeNumber = ++writes;
        state.set(writeNumber);
        boolean written = write(bytes, length);
        if (!state.compareAndSet(writeNumber, IDLE)) {
            drain(new UnsentChunk(bytes, length), written);
            return false;
        } else if (!written) {
            throw new SocketException("the client is gone");
        }
        replies.clear();
        return true;
    }

    /**
     * Switches to the backlog if a write has been stalled since the previous tick. If this returns
     * true, the caller must detach the buffer that is being written, and start a new serving
     * thread.
     */
    boolean takeOver() {
        long writeNumber = state.get();
        boolean stalled = writeNumber > IDLE && writeNumber == stateAtLastTick;
        stateAtLastTick = writeNumber;
        if (!stalled) {
            return false;
        }
        lock.lock();
        try {
            if (!state.compareAndSet(writeNumber, TAKEN_OVER)) {
                return false;
            }
            backlogBytes.set(directLength);
            account.charge((long) directCapacity + CHUNK_OVERHEAD_BYTES);
            return true;
        } finally {
            lock.unlock();
        }
    }

    /**
     * Returns a stream that bypasses the backlog, which must be empty. {@code writing} is called
     * with true before each write, and with false after it.
     */
    OutputStream direct(Consumer<Boolean> writing) {
        return new FilterOutputStream(out) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                writing.accept(true);
                out.write(bytes, offset, length);
                writing.accept(false);
                progress.sent(length);
            }
        };
    }

    /** Waits until the backlog is written, or the client is gone. */
    void awaitDrained() {
        lock.lock();
        try {
            while (state.get() == TAKEN_OVER) {
                drained.awaitUninterruptibly();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Runs an action once the backlog is written, without waiting for that. */
    void whenDrained(Runnable action) {
        lock.lock();
        try {
            if (state.get() == TAKEN_OVER) {
                whenDrained = action;
            } else {
                action.run();
            }
        } finally {
            lock.unlock();
        }
    }

    /**
     * Moves the replies to the backlog. Returns false if the backlog has just drained, so that they
     * must be written directly.
     */
    private boolean enqueue(RespWriter replies) {
        lock.lock();
        try {
            if (state.get() != TAKEN_OVER) {
                return false;
            }
            int length = replies.size();
            byte[] bytes =
                    length > SLICE_BYTES
                            ? replies.detach()
                            : Arrays.copyOf(replies.buffer(), length);
            replies.clear();
            UnsentChunk chunk = new UnsentChunk(bytes, length);
            account.charge(chunk.cost());
            backlog.add(chunk);
            backlogBytes.addAndGet(length);
            return true;
        } finally {
            lock.unlock();
        }
    }

    private void drain(UnsentChunk first, boolean firstWritten) {
        boolean alive = firstWritten;
        for (UnsentChunk chunk = next(first); chunk != null; chunk = next(chunk)) {
            alive = alive && write(chunk.bytes(), chunk.length());
        }
    }

    /** Releases a written chunk and returns the next. If there is none, direct writes resume. */
    private @Nullable UnsentChunk next(UnsentChunk done) {
        lock.lock();
        try {
            account.release(done.cost());
            backlogBytes.addAndGet(-done.length());
            UnsentChunk chunk = backlog.poll();
            if (chunk == null) {
                state.set(IDLE);
                drained.signalAll();
                if (whenDrained != null) {
                    whenDrained.run();
                }
            }
            return chunk;
        } finally {
            lock.unlock();
        }
    }

    /** Writes to the socket. If that fails, closes it and returns false. */
    private boolean write(byte[] bytes, int length) {
        try {
            for (int done = 0; done < length; ) {
                int count = Math.min(length - done, SLICE_BYTES);
                out.write(bytes, done, count);
                done += count;
                progress.sent(count);
            }
            return true;
        } catch (IOException e) {
            Sockets.close(out);
            return false;
        }
    }
}
