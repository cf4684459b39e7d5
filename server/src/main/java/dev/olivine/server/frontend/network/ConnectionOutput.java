package dev.olivine.server.frontend.network;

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
 * A connection's replies on their way to the socket, in order.
 *
 * <p>The thread that serves a connection normally writes them itself. But a client may send a long
 * pipeline before it reads anything, and a thread that is blocked in a write would never read the
 * rest. So when the janitor finds the same write still going a tick later, it {@link #takeOver
 * takes the connection over} for a new thread. The stalled thread stays on as the writer of a
 * backlog, and ends when that is empty.
 */
final class ConnectionOutput {
    private static final long IDLE = 0;
    private static final long TAKEN_OVER = -1;

    /** A long write goes in slices, so that progress shows. */
    private static final int SLICE_BYTES = 128 * 1024;

    private static final int CHUNK_OVERHEAD_BYTES = 64;

    /** Told of each slice that the socket has taken. */
    interface Progress {
        void sent(int bytes);
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Chunk(byte[] bytes, int length) {
        long cost() {
            return (long) bytes.length + CHUNK_OVERHEAD_BYTES;
        }
    }

    private final OutputStream out;
    private final ClientMemoryAccount account;
    private final Progress progress;

    /** The number of the direct write in progress, or {@link #IDLE}, or {@link #TAKEN_OVER}. */
    private final AtomicLong state = new AtomicLong(IDLE);

    private long writes;
    private int directLength;
    private int directCapacity;

    /** The state at the janitor's last look. */
    private long seen;

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition drained = lock.newCondition();
    private final Queue<Chunk> backlog = new ArrayDeque<>();
    private final AtomicLong backlogBytes = new AtomicLong();
    private @Nullable Runnable whenDrained;

    ConnectionOutput(OutputStream out, ClientMemoryAccount account, Progress progress) {
        this.out = out;
        this.account = account;
        this.progress = progress;
    }

    /** The bytes that a stalled client has yet to take. */
    long backlogBytes() {
        return backlogBytes.get();
    }

    /**
     * Sends and empties a buffer of replies.
     *
     * @return false if the connection was taken over. The caller must then leave it alone.
     */
    boolean send(RespWriter replies) throws IOException {
        if (state.get() == TAKEN_OVER && enqueue(replies)) {
            return true;
        }
        byte[] bytes = replies.buffer();
        int length = replies.size();
        directLength = length;
        directCapacity = bytes.length;
        long ticket = ++writes;
        state.set(ticket);
        boolean written = write(bytes, length);
        if (!state.compareAndSet(ticket, IDLE)) {
            drain(new Chunk(bytes, length), written);
            return false;
        } else if (!written) {
            throw new SocketException("the client is gone");
        }
        replies.clear();
        return true;
    }

    /**
     * For the janitor, each tick. If this returns true, a new thread must serve the connection, and
     * must first detach the buffer that is being written.
     */
    boolean takeOver() {
        long ticket = state.get();
        boolean stalled = ticket > IDLE && ticket == seen;
        seen = ticket;
        if (!stalled) {
            return false;
        }
        lock.lock();
        try {
            if (!state.compareAndSet(ticket, TAKEN_OVER)) {
                return false;
            }
            backlogBytes.set(directLength);
            account.charge((long) directCapacity + CHUNK_OVERHEAD_BYTES);
            return true;
        } finally {
            lock.unlock();
        }
    }

    /** A stream past the backlog, which must be empty. It tells when each write starts and ends. */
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

    /** Returns false if the backlog has just ended. */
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
            Chunk chunk = new Chunk(bytes, length);
            account.charge(chunk.cost());
            backlog.add(chunk);
            backlogBytes.addAndGet(length);
            return true;
        } finally {
            lock.unlock();
        }
    }

    private void drain(Chunk first, boolean firstWritten) {
        boolean alive = firstWritten;
        for (Chunk chunk = next(first); chunk != null; chunk = next(chunk)) {
            alive = alive && write(chunk.bytes(), chunk.length());
        }
    }

    /** Takes leave of a chunk, and returns the next one or ends the backlog. */
    private @Nullable Chunk next(Chunk done) {
        lock.lock();
        try {
            account.release(done.cost());
            backlogBytes.addAndGet(-done.length());
            Chunk chunk = backlog.poll();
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

    /** Returns false, with the socket closed, if the client is gone. */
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
