package dev.olivine.cluster.group;

import dev.olivine.persistence.log.EffectEncoder;
import dev.olivine.persistence.log.Effects;

import org.apache.ratis.server.protocol.TermIndex;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The effects of whole units, as RESP, which are committed all or none. One without any is a
 * barrier: its commit shows that this node still led after the reads that wait for it had run.
 */
final class CommitBatch extends EffectEncoder {
    /** A chunk is well under Ratis's limit, so that a large value does not delay heartbeats. */
    static final int CHUNK_BYTES = 1 << 20;

    private static final int LEAST_BYTES = 256;

    final long position;

    /**
     * Completes with the batch's last entry once that is committed, or empty if the leader will
     * never know.
     */
    final CompletableFuture<Optional<TermIndex>> committedAt = new CompletableFuture<>();

    /** About how many units of work depend on the batch. It is more than 0 if any does. */
    final AtomicInteger units = new AtomicInteger();

    /** Whether any chunk has gone to Ratis. The monitor of the {@link LeaderTerm} guards it. */
    boolean sent;

    private final Deque<ByteBuffer> chunks = new ArrayDeque<>();

    private volatile long bytes;

    /** Creates a batch whose first buffer is sized for {@code likelyBytes}. */
    CommitBatch(long position, long likelyBytes) {
        this.position = position;
        this.buffer = new byte[Math.clamp(likelyBytes + likelyBytes / 4, LEAST_BYTES, CHUNK_BYTES)];
        this.filled = BatchEntry.HEADER_BYTES;
    }

    long bytes() {
        return bytes;
    }

    /** Adds those effects of a unit that are in one database. */
    void add(Effects effects, int groupDatabase) {
        database = groupDatabase;
        putUnit(effects);
        bytes = (long) chunks.size() * CHUNK_BYTES + filled - BatchEntry.HEADER_BYTES;
    }

    /** Ends the batch, and returns its chunks, each with room for its header. */
    Deque<ByteBuffer> chunks() {
        // Ratis keeps the array in its cache, and counts only the part that is used.
        chunks.add(
                ByteBuffer.wrap(
                        filled < buffer.length / 2 ? Arrays.copyOf(buffer, filled) : buffer,
                        0,
                        filled));
        return chunks;
    }

    @Override
    protected boolean includes(int index) {
        return index == database;
    }

    /** A group's log is all of one database, and so never selects one. */
    @Override
    protected void select(int index) {}

    @Override
    protected void makeRoom(int wanted) {
        if (filled == CHUNK_BYTES) {
            chunks.add(ByteBuffer.wrap(buffer));
            buffer = new byte[CHUNK_BYTES];
            filled = BatchEntry.HEADER_BYTES;
        } else {
            buffer =
                    Arrays.copyOf(
                            buffer,
                            Math.clamp(
                                    (long) filled + wanted,
                                    Math.min(2 * filled, CHUNK_BYTES),
                                    CHUNK_BYTES));
        }
    }
}
