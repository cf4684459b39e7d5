package dev.olivine.server.events.pubsub;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.protocol.RespWriter;

import java.util.ArrayList;
import java.util.List;

/**
 * The messages that wait to be sent to one client. Publishers add to it under its monitor, and the
 * client's thread takes all that is there at once, as a batch.
 *
 * <p>A publisher never waits for the client. If a message does not fit, the queue is marked as
 * overflowed and the client is disconnected.
 */
public final class PushQueue {
    /** Memory is reserved for several messages at once, since that writes a shared counter. */
    private static final int RESERVED_AHEAD_BYTES = 4096;

    /** Stands in the batch for a message that was delivered, whose memory is no longer counted. */
    private static final PushMessage TAKEN = new MonitorLine("");

    private final EffectLog log;
    private final MemoryAllowance allowance;
    private final PushRecipient recipient;

    @GuardedBy("this")
    private List<PushMessage> queued = List.of();

    @GuardedBy("this")
    private long reservedAheadBytes;

    /** The size of what is queued or in the batch. It is written only under the monitor. */
    private volatile long bytes;

    private volatile boolean overflowed;

    // Only the subscriber's thread uses the batch.
    private List<PushMessage> batch = List.of();
    private int next;

    PushQueue(EffectLog log, MemoryAllowance allowance, PushRecipient recipient) {
        this.log = log;
        this.allowance = allowance;
        this.recipient = recipient;
    }

    public long bytes() {
        return bytes;
    }

    public boolean hasOverflowed() {
        return overflowed;
    }

    /** Whether {@link #deliver} has stopped in the middle of a batch. */
    public boolean isMidBatch() {
        return next < batch.size();
    }

    /**
     * Writes a batch of messages to {@code out}, waiting for the log before each, so no shard may
     * be locked. A batch is the messages that were queued when it began, so that a flood of
     * messages cannot starve the client's requests.
     *
     * @return false if the buffer filled first. The next call then continues the same batch.
     */
    public boolean deliver(RespWriter out, int maxBufferBytes) {
        if (bytes == 0) {
            return true;
        } else if (!isMidBatch()) {
            takeBatch();
        }
        long delivered = 0;
        while (isMidBatch() && out.size() < maxBufferBytes) {
            PushMessage message = batch.set(next++, TAKEN);
            delivered += message.bytes();
            long position = message.logPosition().join();
            if (position != 0 && position != PushMessage.WITHDRAWN) {
                log.await(position);
            }
            // After an overflow, send nothing more: the client must not see a stream with a gap.
            if (position != PushMessage.WITHDRAWN && log.isKept(position) && !overflowed) {
                message.writeTo(out);
            }
        }
        release(delivered);
        return !isMidBatch();
    }

    /** Drops the queued messages. Only the subscriber's thread may call this. */
    public void discard() {
        if (bytes > 0) {
            synchronized (this) {
                queued = List.of();
                next = batch.size();
                release(bytes);
            }
        }
    }

    /**
     * Queues a message, or marks the queue as overflowed. Any thread may call this, even with
     * shards locked.
     */
    @SuppressWarnings("NonAtomicVolatileUpdate")
    public synchronized void offer(PushMessage message) {
        long size = message.bytes();
        if (overflowed) {
            return;
        } else if (!recipient.hasRoomFor(size) || !reserve(size)) {
            overflowed = true;
            recipient.wake();
            return;
        }
        if (queued.isEmpty()) {
            queued = new ArrayList<>();
        }
        queued.add(message);
        bytes += size;
        if (bytes == size) {
            recipient.wake();
        }
    }

    @GuardedBy("this")
    private boolean reserve(long size) {
        if (size > reservedAheadBytes
                && !queued.isEmpty()
                && allowance.reserve(size + RESERVED_AHEAD_BYTES)) {
            reservedAheadBytes += size + RESERVED_AHEAD_BYTES;
        }
        if (size > reservedAheadBytes) {
            return allowance.reserve(size);
        }
        reservedAheadBytes -= size;
        return true;
    }

    private synchronized void takeBatch() {
        batch = queued;
        next = 0;
        queued = List.of();
    }

    @SuppressWarnings("NonAtomicVolatileUpdate")
    private synchronized void release(long size) {
        bytes -= size;
        allowance.release(size + reservedAheadBytes);
        reservedAheadBytes = 0;
        if (!isMidBatch()) {
            batch = List.of();
            next = 0;
        }
    }
}
