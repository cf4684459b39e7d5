package dev.olivine.server.replication.replica;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.rdb.RdbReader;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/**
 * Takes a snapshot off the wire, and not a byte more. A primary announces its length, or when it
 * has no file to measure, a random mark that will follow it.
 */
final class SnapshotDownload extends InputStream {
    private static final String MARKED = "$EOF:";
    private static final int MARK_BYTES = 40;
    private static final int CHUNK_BYTES = 128 * 1024;

    private final PrimarySocket socket;
    private final ReplicationProgress progress;
    private final long size;

    /** Empty if the length was announced. */
    private final byte[] mark;

    /**
     * For each byte, how far on the mark can next end, if the 40 bytes that end in it are not it.
     */
    private final byte[] skips = new byte[256];

    private final byte[] chunk = new byte[CHUNK_BYTES];

    // The chunk holds the snapshot from at to end, and up to filled what may be the mark's start.
    private int at;
    private int end;
    private int filled;
    private boolean isWhole;

    /** Waits for the line that announces the snapshot. */
    SnapshotDownload(PrimarySocket socket, ReplicationProgress progress) throws IOException {
        this.socket = socket;
        this.progress = progress;
        progress.snapshotBytes = ReplicationProgress.UNKNOWN_SIZE;
        progress.snapshotBytesRead.set(0);
        String header = socket.readLine();
        if (header.matches("\\$\\d{1,18}")) {
            size = Long.parseLong(header.substring(1));
            mark = new byte[0];
            isWhole = size == 0;
            progress.snapshotBytes = size;
        } else if (header.startsWith(MARKED) && header.length() == MARKED.length() + MARK_BYTES) {
            size = RdbReader.UNKNOWN_SIZE;
            mark = header.substring(MARKED.length()).getBytes(ISO_8859_1);
        } else {
            throw new IOException("in place of a snapshot it sent " + header);
        }
        Arrays.fill(skips, (byte) MARK_BYTES);
        for (int i = 0; i < mark.length - 1; i++) {
            skips[mark[i] & 0xFF] = (byte) (MARK_BYTES - 1 - i);
        }
    }

    /** Returns the length that was announced, or {@link RdbReader#UNKNOWN_SIZE}. */
    long size() {
        return size;
    }

    @Override
    public int read() throws IOException {
        return hasMore() ? chunk[at++] & 0xFF : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (length > 0 && !hasMore()) {
            return -1;
        }
        int count = Math.min(length, end - at);
        System.arraycopy(chunk, at, target, offset, count);
        at += count;
        return count;
    }

    private boolean hasMore() throws IOException {
        while (at == end && !isWhole) {
            int held = filled - end;
            System.arraycopy(chunk, end, chunk, 0, held);
            filled = held + socket.input().read(chunk, held, chunk.length - held);
            at = 0;
            long rest = mark.length > 0 ? indexOfMark() : size - progress.snapshotBytesRead.get();
            isWhole = rest <= filled;
            int undecided = Math.clamp(mark.length - 1, 0, filled);
            end = isWhole ? (int) rest : filled - undecided;
            progress.snapshotBytesRead.addAndGet(end);
            if (isWhole) {
                socket.unread(Arrays.copyOfRange(chunk, end + mark.length, filled));
            }
        }
        return at < end;
    }

    /**
     * Returns {@code Integer.MAX_VALUE} if the chunk lacks the mark. This is Horspool's search,
     * which looks at about one byte in forty.
     */
    private int indexOfMark() {
        for (int last = MARK_BYTES - 1; last < filled; last += skips[chunk[last] & 0xFF]) {
            int first = last + 1 - MARK_BYTES;
            if (chunk[first] == mark[0]
                    && Arrays.equals(chunk, first, last + 1, mark, 0, MARK_BYTES)) {
                return first;
            }
        }
        return Integer.MAX_VALUE;
    }
}
