package dev.olivine.server.events.pubsub;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.protocol.RespWriter;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The messages that wait to be sent to one client. Publishers add to it under its monitor, and the
 * client's thread takes from it without a lock.
 *
 * <p>A publisher never waits for the client. If a message does not fit, the queue is marked as
 * overflowed and the client is disconnected.
 */
public final class PushQueue {
    private final EffectLog log;
    private final MemoryAllowance allowance;
    private final PushRecipient recipient;
    private final Queue<PushMessage> queue = new ConcurrentLinkedQueue<>();
    private final AtomicLong bytes = new AtomicLong();
    private volatile boolean overflowed;

    /** The bytes left in the batch being delivered. Only the subscriber's thread uses this. */
    private long batchBytes;

    PushQueue(EffectLog log, MemoryAllowance allowance, PushRecipient recipient) {
        this.log = log;
        this.allowance = allowance;
        this.recipient = recipient;
    }

    public long bytes() {
        return bytes.get();
    }

    public boolean hasOverflowed() {
        return overflowed;
    }

    /** Whether {@link #deliver} has stopped in the middle of a batch. */
    public boolean isMidBatch() {
        return batchBytes > 0;
    }

    /**
     * Writes a batch of messages to {@code out}, waiting for the log before each, so no shard may
     * be locked. A batch is the messages that were queued when it began, so that a flood of
     * messages cannot starve the client's requests.
     *
     * @return false if the buffer filled first. The next call then continues the same batch.
     */
    public boolean deliver(RespWriter out, int maxBufferBytes) {
        if (batchBytes == 0) {
            batchBytes = bytes.get();
        }
        while (batchBytes > 0 && out.size() < maxBufferBytes) {
            PushMessage message = take();
            batchBytes -= message.bytes();
            long position = message.logPosition().join();
            if (position == PushMessage.WITHDRAWN) {
                continue;
            }
            log.await(position);
            // After an overflow, send nothing more: the client must not see a stream with a gap.
            if (log.isKept(position) && !overflowed) {
                message.writeTo(out);
            }
        }
        return batchBytes == 0;
    }

    /** Drops the queued messages. Only the subscriber's thread may call this. */
    public void discard() {
        batchBytes = 0;
        while (bytes.get() > 0) {
            var _ = take();
        }
    }

    /**
     * Queues a message, or marks the queue as overflowed. Any thread may call this, even with
     * shards locked.
     */
    public synchronized void offer(PushMessage message) {
        long size = message.bytes();
        if (overflowed) {
            return;
        } else if (!recipient.hasRoomFor(size) || !allowance.reserve(size)) {
            overflowed = true;
            recipient.wake();
            return;
        }
        // Queued before it is counted, so that whatever is counted can be taken.
        queue.add(message);
        if (bytes.getAndAdd(size) == 0) {
            recipient.wake();
        }
    }

    private PushMessage take() {
        PushMessage message = queue.remove();
        bytes.addAndGet(-message.bytes());
        allowance.release(message.bytes());
        return message;
    }
}
