package dev.olivine.server.replication.replica;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * Takes a snapshot off the wire, and not a byte more. A primary announces its length, or when it
 * has no file to measure, a random mark that will follow it.
 */
final class SnapshotDownload {
    private static final String MARKED = "$EOF:";
    private static final int MARK_BYTES = 40;
    private static final int CHUNK_BYTES = 64 * 1024;

    private final PrimarySocket socket;
    private final ReplicationProgress progress;
    private final byte[] chunk = new byte[CHUNK_BYTES];

    SnapshotDownload(PrimarySocket socket, ReplicationProgress progress) {
        this.socket = socket;
        this.progress = progress;
    }

    void copyTo(OutputStream out) throws IOException {
        progress.snapshotBytes = ReplicationProgress.UNKNOWN_SIZE;
        progress.snapshotBytesRead.set(0);
        String header = socket.readLine();
        if (header.matches("\\$\\d{1,18}")) {
            copyCounted(Long.parseLong(header.substring(1)), out);
        } else if (header.startsWith(MARKED) && header.length() == MARKED.length() + MARK_BYTES) {
            copyUpTo(header.substring(MARKED.length()), out);
        } else {
            throw new IOException("in place of a snapshot it sent " + header);
        }
    }

    private void copyCounted(long length, OutputStream out) throws IOException {
        progress.snapshotBytes = length;
        for (long left = length; left > 0; ) {
            int count = socket.input().read(chunk, 0, (int) Math.min(left, chunk.length));
            write(count, out);
            left -= count;
        }
    }

    private void copyUpTo(String mark, OutputStream out) throws IOException {
        InputStream in = socket.input();
        int held = 0; // The end of the chunk before, which may be the start of the mark.
        while (true) {
            in.mark(chunk.length);
            int size = held + in.read(chunk, held, chunk.length - held);
            int found = new String(chunk, 0, size, ISO_8859_1).indexOf(mark);
            if (found >= 0) {
                write(found, out);
                in.reset();
                in.skipNBytes((long) found + MARK_BYTES - held);
                return;
            }
            held = Math.min(size, MARK_BYTES - 1);
            write(size - held, out);
            System.arraycopy(chunk, size - held, chunk, 0, held);
        }
    }

    private void write(int count, OutputStream out) throws IOException {
        out.write(chunk, 0, count);
        progress.snapshotBytesRead.addAndGet(count);
    }
}
