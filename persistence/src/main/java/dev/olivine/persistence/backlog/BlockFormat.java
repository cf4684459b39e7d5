package dev.olivine.persistence.backlog;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * The blocks in which a backlog lies on disk. Block number n holds the stream's bytes from n times
 * {@link #DATA_BYTES}, after a header of their count and their checksum.
 *
 * <p>The files are not synced as they are written, so a power cut can leave any block stale. The
 * checksum covers the backlog's salt and the block's number, so a block passes only in its own
 * place.
 */
record BlockFormat(long salt) {
    static final int HEADER_BYTES = Long.BYTES;
    static final int DATA_BYTES = 64 * 1024;
    static final int BYTES = HEADER_BYTES + DATA_BYTES;

    static long blockOf(long offset) {
        return offset / DATA_BYTES;
    }

    static int indexOf(long offset) {
        return (int) (offset % DATA_BYTES);
    }

    /** Returns the checksum of a block that has no bytes yet. */
    CRC32C beginChecksum(long block) {
        CRC32C checksum = new CRC32C();
        checksum.update(ByteBuffer.allocate(2 * Long.BYTES).putLong(salt).putLong(block).flip());
        return checksum;
    }

    static long header(int length, CRC32C checksum) {
        return (long) length << Integer.SIZE | checksum.getValue();
    }

    /** Returns how many of the stream's bytes a block holds, or 0 if it fails its check. */
    int verifiedLength(long block, byte[] bytes) {
        long header = ByteBuffer.wrap(bytes).getLong();
        int length = Math.clamp(header >>> Integer.SIZE, 0, DATA_BYTES);
        CRC32C checksum = beginChecksum(block);
        checksum.update(bytes, HEADER_BYTES, length);
        return header == header(length, checksum) ? length : 0;
    }
}
