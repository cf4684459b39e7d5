package dev.olivine.cluster.group;

import dev.olivine.persistence.log.Effects;
import dev.olivine.protocol.Integers;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.Entry;

import org.apache.ratis.server.protocol.TermIndex;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The effects of whole units, as RESP, which are committed all or none. One without any is a
 * barrier: its commit shows that this node still led after the reads that wait for it had run.
 */
final class CommitBatch {
    /** Well under Ratis's limit, so that a large value does not hold heartbeats up. */
    static final int PIECE_BYTES = 1 << 20;

    private static final int LEAST_BYTES = 256;
    private static final Bytes MULTI = Bytes.of("*1\r\n$5\r\nMULTI\r\n");
    private static final Bytes EXEC = Bytes.of("*1\r\n$4\r\nEXEC\r\n");
    private static final Bytes SET = Bytes.of("SET");
    private static final Bytes PXAT = Bytes.of("PXAT");
    private static final Bytes NEWLINE = Bytes.of("\r\n");

    final long position;

    /** Its last entry, once that is committed. Empty if the leader will never know. */
    final CompletableFuture<Optional<TermIndex>> committedAt = new CompletableFuture<>();

    /** About how many units depend on it, and more than 0 if any does. */
    final AtomicInteger units = new AtomicInteger();

    /** Whether any of it has gone to Ratis. */
    boolean sent;

    private final Deque<ByteBuffer> pieces = new ArrayDeque<>();
    private final byte[] header = new byte[Integers.MAX_LENGTH + 1];
    private byte[] open;
    private int end = BatchEntry.HEADER_BYTES;
    private volatile long bytes;

    /** Takes a guess at its size. */
    CommitBatch(long position, long likelyBytes) {
        this.position = position;
        this.open = new byte[Math.clamp(likelyBytes + likelyBytes / 4, LEAST_BYTES, PIECE_BYTES)];
    }

    long bytes() {
        return bytes;
    }

    /** Adds those effects of a unit that are in one database. */
    void add(Effects effects, int database) {
        boolean several = effects.size() > 1;
        if (several) {
            put(MULTI);
        }
        for (int i = 0; i < effects.size(); i++) {
            if (effects.get(i).database() == database) {
                put(effects.get(i));
            }
        }
        if (several) {
            put(EXEC);
        }
        bytes = (long) pieces.size() * PIECE_BYTES + end - BatchEntry.HEADER_BYTES;
    }

    /** Ends the batch, and returns its pieces, each with room for its header. */
    Deque<ByteBuffer> pieces() {
        // Ratis keeps the array in its cache, and counts only the part that is used.
        pieces.add(
                ByteBuffer.wrap(end < open.length / 2 ? Arrays.copyOf(open, end) : open, 0, end));
        return pieces;
    }

    private void put(Effects.Effect effect) {
        switch (effect) {
            case Effects.Encoded encoded -> put(encoded.resp());
            case Effects.Command command -> putCommand(command.words());
            case Effects.Set set ->
                    putCommand(
                            set.deadline() == Entry.NO_DEADLINE
                                    ? List.of(SET, set.key(), set.value())
                                    : List.of(
                                            SET,
                                            set.key(),
                                            set.value(),
                                            PXAT,
                                            Bytes.of(Integers.toBytes(set.deadline()))));
        }
    }

    private void putCommand(List<Bytes> words) {
        putLength('*', words.size());
        for (Bytes word : words) {
            putLength('$', word.length());
            put(word);
            put(NEWLINE);
        }
    }

    private void putLength(char type, int length) {
        header[0] = (byte) type;
        put(new Bytes(header, 0, Integers.write(length, header, 1)));
        put(NEWLINE);
    }

    private void put(Bytes more) {
        for (int done = 0; done < more.length(); ) {
            if (end == open.length) {
                grow(more.length() - done);
            }
            int count = Math.min(more.length() - done, open.length - end);
            System.arraycopy(more.array(), more.offset() + done, open, end, count);
            end += count;
            done += count;
        }
    }

    private void grow(int wanted) {
        if (end == PIECE_BYTES) {
            pieces.add(ByteBuffer.wrap(open));
            open = new byte[PIECE_BYTES];
            end = BatchEntry.HEADER_BYTES;
        } else {
            open =
                    Arrays.copyOf(
                            open,
                            Math.clamp(
                                    (long) end + wanted,
                                    Math.min(2 * end, PIECE_BYTES),
                                    PIECE_BYTES));
        }
    }
}
