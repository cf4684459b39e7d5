package dev.olivine.server.events.pubsub;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.protocol.RespWriter;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The messages that wait for one subscriber's thread. Publishers add to it one at a time, and never
 * wait for it: a message that does not fit makes it overflow, and the subscriber is dropped.
 */
public final class PushQueue {
    private final EffectLog log;
    private final MemoryAllowance allowance;
    private final PushRecipient recipient;
    private final Queue<PushMessage> queue = new ConcurrentLinkedQueue<>();
    private final AtomicLong bytes = new AtomicLong();
    private volatile boolean overflowed;

    /** What is left of the batch that is being delivered. Only the subscriber's thread uses it. */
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
     * Writes a batch of messages, each once the log has what it tells of. No shard may be locked. A
     * batch is what had arrived when it began, so that a flood cannot keep requests from running.
     *
     * @return false if the buffer reached its size first. The next call goes on with the batch.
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
            // After a gap, the subscriber must see nothing but the end of its connection.
            if (log.isKept(position) && !overflowed) {
                message.writeTo(out);
            }
        }
        return batchBytes == 0;
    }

    /** Forgets what has arrived. Only the subscriber's thread may call it. */
    public void discard() {
        batchBytes = 0;
        while (bytes.get() > 0) {
            var _ = take();
        }
    }

    /** Any thread may call it, with shards locked or not. */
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
