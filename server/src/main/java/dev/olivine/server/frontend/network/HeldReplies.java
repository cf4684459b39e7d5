package dev.olivine.server.frontend.network;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.runner.RequestProcessor;
import dev.olivine.server.dispatch.runner.RequestProcessor.OnLoss;
import dev.olivine.server.engine.memory.ClientMemoryAccount;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Reply;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * Holds back the replies in a connection's buffer until the log has the writes that they show, so
 * that no client sees what a crash could undo.
 *
 * <p>Replies are written to the buffer as requests run. For each one that depends on a log position
 * not yet reached, this class records its byte range and that position. {@link #release} then waits
 * once for the whole pipeline, which lets many writes share one system call or fsync.
 *
 * <p>If the log fails instead, the keyspace is rewound, and the buffer is corrected to match: a
 * write's reply becomes an error, and a read is run again. Only the serving thread uses this class.
 */
final class HeldReplies {
    private static final int MAX_HELD = 512;
    private static final int HELD_REPLY_BYTES = 56;
    private static final byte[] NO_REQUEST = {};
    private static final String LOST =
            "MISCONF Errors writing to the AOF file: the write was undone";

    /** One held reply. Instances are mutable and reused, because every logged write needs one. */
    private static final class HeldReply {
        long position;
        int start;
        int end;
        boolean fails;
        boolean retries;

        // The request, if it may be run again. Its bytes are not copied, because the input buffer
        // is refilled only after a release.
        byte[] request = NO_REQUEST;
        int requestStart;
        int requestSize;
        int database;
        int version;
    }

    private final EffectLog log;
    private final RequestProcessor processor;
    private final ClientSession session;
    private final ClientMemoryAccount account;
    private List<HeldReply> replies = new ArrayList<>();
    private int count;
    private long highestPosition;

    HeldReplies(
            EffectLog log,
            RequestProcessor processor,
            ClientSession session,
            ClientMemoryAccount account) {
        this.account = account;
        this.log = log;
        this.processor = processor;
        this.session = session;
    }

    /** Whether {@link #release} must be called before another reply is held. */
    boolean isFull() {
        return count == MAX_HELD;
    }

    /**
     * Holds the reply from {@code start} to the end of the buffer, unless the log has already
     * reached its position.
     *
     * @param request null for a request that had blocked, which is never run again
     */
    void hold(@Nullable Request request, int start, long position) {
        if (log.isKept(position)) {
            return;
        }
        if (count == replies.size()) {
            replies.add(new HeldReply());
            account.charge(HELD_REPLY_BYTES);
        }
        HeldReply held = replies.get(count++);
        OnLoss onLoss = processor.onLoss();
        held.position = position;
        held.start = start;
        held.end = session.reply().size();
        held.fails = onLoss == OnLoss.FAIL;
        held.retries = onLoss == OnLoss.RETRY;
        if (held.retries) {
            held.request = Objects.requireNonNull(request).data();
            held.requestStart = request.start();
            held.requestSize = request.size();
            held.database = session.database();
            held.version = session.reply().version();
        }
        highestPosition = Math.max(highestPosition, position);
    }

    /**
     * Makes {@link #release} wait for a request whose reply was suppressed. If nobody waits, the
     * log may leave a write in its queue for a second.
     */
    void holdFor(long position) {
        highestPosition = Math.max(highestPosition, position);
    }

    /** Waits until every reply in the buffer may be sent. */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    void release() {
        if (highestPosition == 0) {
            return;
        }
        if (!log.tryToKeep(highestPosition)) {
            // Let other runnable connections add their writes to the log's batch first.
            Thread.yield();
            log.await(highestPosition);
        }
        boolean anyLost = false;
        for (int i = 0; i < count; i++) {
            long position = replies.get(i).position;
            if (!log.isKept(position)) {
                log.await(position); // Each group of a cluster has a log of its own.
                anyLost |= !log.isKept(position);
            }
        }
        if (anyLost) {
            replaceLostReplies();
        }
        for (int i = 0; i < count; i++) {
            replies.get(i).request = NO_REQUEST;
        }
        count = 0;
        highestPosition = 0;
        if (!account.isPlentiful()) {
            account.release((long) replies.size() * HELD_REPLY_BYTES);
            replies = new ArrayList<>();
        }
    }

    private void replaceLostReplies() {
        Reply reply = session.reply();
        byte[] written = Arrays.copyOf(reply.buffer(), reply.size());
        reply.truncate(0);
        int copied = 0;
        for (HeldReply held : replies.subList(0, count)) {
            if ((held.fails || held.retries) && !log.isKept(held.position)) {
                reply.encoded(written, copied, held.start - copied);
                copied = held.end;
                if (held.retries) {
                    retry(held, reply);
                } else {
                    reply.error(Objects.requireNonNullElse(log.describeLoss(held.position), LOST));
                }
            }
        }
        reply.encoded(written, copied, written.length - copied);
    }

    private void retry(HeldReply held, Reply reply) {
        Request request = Request.decode(held.request, held.requestStart, held.requestSize);
        int start = reply.size();
        int version = reply.version();
        reply.useVersion(held.version);
        while (!reply.overflowed()) {
            reply.truncate(start);
            long position = processor.retry(request, held.database);
            log.await(position);
            if (log.isKept(position)) {
                break;
            }
        }
        reply.useVersion(version);
    }
}
