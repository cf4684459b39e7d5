package dev.olivine.server.replication.primary;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.FileThread;
import dev.olivine.persistence.sync.OutgoingSnapshot;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/** Puts snapshots on the wire, for replicas and for backups. */
final class SnapshotSender {
    /** Each holds a copy of the data on disk. Further receivers wait for their turn. */
    private static final int MAX_AT_ONCE = 4;

    private static final int PIECE_BYTES = 256 * 1024;

    /** A receiver that hears nothing for long gives up, so it is sent an empty line this often. */
    private static final Duration KEEP_ALIVE = Duration.ofSeconds(1);

    /** One receiver's part. Its methods run on the sending thread. */
    interface SnapshotTaker {
        /** Starts the snapshot, now that it is this receiver's turn. */
        OutgoingSnapshot begin() throws IOException;

        /** Sends what comes before a snapshot that has been taken. */
        default void announce(OutgoingSnapshot snapshot) throws IOException {}
    }

    private final ThreadFactory threads;
    private final LongAdder sentBytes;
    private final Semaphore turns = new Semaphore(MAX_AT_ONCE, true);

    SnapshotSender(ThreadFactory threads, LongAdder sentBytes) {
        this.sentBytes = sentBytes;
        this.threads = threads;
    }

    /**
     * Sends a snapshot from a platform thread, because file I/O would hold the caller's carrier.
     *
     * @param endMark 40 random characters to end it with, so that it can be sent while it is made.
     *     If this is null it is sent when it is whole, after its length.
     */
    void send(SnapshotTaker receiver, @Nullable String endMark, OutputStream out)
            throws IOException {
        try (FileThread thread = new FileThread(threads)) {
            thread.run(
                    () -> {
                        awaitTurn(out);
                        try (OutgoingSnapshot snapshot = receiver.begin()) {
                            transfer(snapshot, receiver, endMark, out);
                        } finally {
                            turns.release();
                        }
                    });
        }
    }

    private void awaitTurn(OutputStream out) throws IOException {
        try {
            while (!turns.tryAcquire(KEEP_ALIVE.toMillis(), TimeUnit.MILLISECONDS)) {
                write("\n", out);
            }
        } catch (InterruptedException e) {
            throw new InterruptedIOException();
        }
    }

    private void transfer(
            OutgoingSnapshot snapshot,
            SnapshotTaker receiver,
            @Nullable String endMark,
            OutputStream out)
            throws IOException {
        while (!isReady(snapshot, endMark == null)) {
            write("\n", out);
        }
        receiver.announce(snapshot);
        write((endMark == null ? "$" + snapshot.size() : "$EOF:" + endMark) + "\r\n", out);
        byte[] piece = new byte[PIECE_BYTES];
        for (int count = snapshot.read(piece); count >= 0; count = snapshot.read(piece)) {
            out.write(piece, 0, count);
            sentBytes.add(count);
        }
        if (endMark != null) {
            write(endMark, out);
        }
    }

    private static boolean isReady(OutgoingSnapshot snapshot, boolean whole)
            throws SyncRefusedException {
        try {
            return whole ? snapshot.awaitEnd(KEEP_ALIVE) : snapshot.awaitStart(KEEP_ALIVE);
        } catch (IOException e) {
            throw SyncRefusedException.forSnapshot(DataException.describe(e));
        }
    }

    static void write(String text, OutputStream out) throws IOException {
        out.write(text.getBytes(US_ASCII));
    }
}
