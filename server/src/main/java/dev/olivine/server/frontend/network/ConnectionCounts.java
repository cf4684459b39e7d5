package dev.olivine.server.frontend.network;

import static dev.olivine.server.session.ServerCounters.Counter.REPLY_BUFFER_EXPANDS;
import static dev.olivine.server.session.ServerCounters.Counter.REPLY_BUFFER_SHRINKS;
import static dev.olivine.server.session.ServerCounters.Counter.TOTAL_READS_PROCESSED;
import static dev.olivine.server.session.ServerCounters.Counter.TOTAL_WRITES_PROCESSED;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.server.session.Reply;
import dev.olivine.server.session.ServerCounters;

/**
 * Counts one connection's reads and writes in plain fields, so that a request pays for no atomic
 * operation. They join the server's counters at the timer's next tick, and when the connection
 * ends.
 */
final class ConnectionCounts {
    private final ServerCounters counters;
    private final Reply reply;

    private long reads;
    private long writes;
    private int replyPeakBytes;

    @GuardedBy("this")
    private long publishedReads;

    @GuardedBy("this")
    private long publishedWrites;

    @GuardedBy("this")
    private long publishedGrowths;

    @GuardedBy("this")
    private long publishedShrinks;

    ConnectionCounts(ServerCounters counters, Reply reply) {
        this.counters = counters;
        this.reply = reply;
    }

    void countRead() {
        reads++;
    }

    void countWrite() {
        writes++;
    }

    /** Notes how full the reply buffer is, before it is sent. */
    void noteReplies() {
        replyPeakBytes = Math.max(replyPeakBytes, reply.size());
    }

    /** Returns the most that the reply buffer has held. */
    int replyPeakBytes() {
        return replyPeakBytes;
    }

    /** Adds what has been counted since the last call to the server's counters. */
    synchronized void publish() {
        publishedReads = publish(TOTAL_READS_PROCESSED, reads, publishedReads);
        publishedWrites = publish(TOTAL_WRITES_PROCESSED, writes, publishedWrites);
        publishedGrowths = publish(REPLY_BUFFER_EXPANDS, reply.growths(), publishedGrowths);
        publishedShrinks = publish(REPLY_BUFFER_SHRINKS, reply.shrinks(), publishedShrinks);
    }

    private long publish(ServerCounters.Counter counter, long count, long published) {
        if (count <= published) {
            return published;
        }
        counters.of(counter).add(count - published);
        return count;
    }
}
