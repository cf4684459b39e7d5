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
 * The replies in a connection's buffer that may not be sent until the log has caught up, so that
 * nobody sees what a crash could take back. One wait covers them all.
 *
 * <p>If the disk fails first, the keyspace is rewound, and the replies are corrected to match: a
 * write's becomes an error, and a read is run again.
 */
final class HeldReplies {
    private static final int MAX_MARKS = 512;
    private static final int MARK_BYTES = 56;
    private static final byte[] NO_REQUEST = {};
    private static final String LOST =
            "MISCONF Errors writing to the AOF file: the write was undone";

    /** Mutable and reused, as there is one for every logged write. */
    private static final class Mark {
        long position;
        int start;
        int end;
        boolean fails;
        boolean retries;

        // A read to run again. Its bytes stay put, because input is read only after a flush.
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
    private List<Mark> marks = new ArrayList<>();
    private int count;
    private long highest;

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

    /** Whether so many are held that they should be released before any more are. */
    boolean isFull() {
        return count == MAX_MARKS;
    }

    /**
     * Notes the reply that starts at an offset and has just ended, if its position is not safe.
     *
     * @param request null if it had blocked, and so is never run again
     */
    void hold(@Nullable Request request, int start, long position) {
        if (log.isKept(position)) {
            return;
        }
        if (count == marks.size()) {
            marks.add(new Mark());
            account.charge(MARK_BYTES);
        }
        Mark mark = marks.get(count++);
        OnLoss onLoss = processor.onLoss();
        mark.position = position;
        mark.start = start;
        mark.end = session.reply().size();
        mark.fails = onLoss == OnLoss.FAIL;
        mark.retries = onLoss == OnLoss.RETRY;
        if (mark.retries) {
            mark.request = Objects.requireNonNull(request).data();
            mark.requestStart = request.start();
            mark.requestSize = request.size();
            mark.database = session.database();
            mark.version = session.reply().version();
        }
        highest = Math.max(highest, position);
    }

    /** For a request with no reply. Only a wait makes the log write what it has queued. */
    void holdFor(long position) {
        highest = Math.max(highest, position);
    }

    /** Waits until every reply in the buffer may be sent. */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    void release() {
        if (highest == 0) {
            return;
        }
        if (!log.isKept(highest)) {
            // Other connections that are ready to run add to the batch before anyone asks for it.
            Thread.yield();
            log.await(highest);
        }
        boolean anyLost = false;
        for (int i = 0; i < count; i++) {
            long position = marks.get(i).position;
            if (!log.isKept(position)) {
                log.await(position); // Each group of a cluster has a log of its own.
                anyLost |= !log.isKept(position);
            }
        }
        if (anyLost) {
            correct();
        }
        for (int i = 0; i < count; i++) {
            marks.get(i).request = NO_REQUEST;
        }
        count = 0;
        highest = 0;
        if (!account.isPlentiful()) {
            account.release((long) marks.size() * MARK_BYTES);
            marks = new ArrayList<>();
        }
    }

    private void correct() {
        Reply reply = session.reply();
        byte[] written = Arrays.copyOf(reply.buffer(), reply.size());
        reply.truncate(0);
        int copied = 0;
        for (Mark mark : marks.subList(0, count)) {
            if ((mark.fails || mark.retries) && !log.isKept(mark.position)) {
                reply.encoded(written, copied, mark.start - copied);
                copied = mark.end;
                if (mark.retries) {
                    retry(mark, reply);
                } else {
                    reply.error(Objects.requireNonNullElse(log.describeLoss(mark.position), LOST));
                }
            }
        }
        reply.encoded(written, copied, written.length - copied);
    }

    private void retry(Mark mark, Reply reply) {
        Request request = Request.decode(mark.request, mark.requestStart, mark.requestSize);
        int start = reply.size();
        int version = reply.version();
        reply.useVersion(mark.version);
        while (!reply.overflowed()) {
            reply.truncate(start);
            long position = processor.retry(request, mark.database);
            log.await(position);
            if (log.isKept(position)) {
                break;
            }
        }
        reply.useVersion(version);
    }
}
