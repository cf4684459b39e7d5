package dev.olivine.cluster.store;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.DiskFile;

import org.apache.ratis.server.protocol.TermIndex;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32C;

/**
 * The last entry that this copy has told anybody it holds, in a file beside the log.
 *
 * <p>Raft is safe only if a voter never forgets such an entry. So while the log ends before the
 * mark, this copy does not stand for election, and helps to elect only a candidate that has what it
 * lost.
 *
 * <p>The file is written after each sync of the log and before the acknowledgement, but is not
 * synced itself, which would double the cost of a commit. So it is never ahead of a sound log, and
 * after a power cut it may be behind.
 *
 * <p>A copy of the whole directory has a mark that fits its log, however old both are. So the mark
 * also names the inode and birth time of an empty file, which no copy of that file shares.
 */
public final class SyncMark implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(SyncMark.class);

    /** The mark of a copy that cannot tell how much it has lost. No log reaches it. */
    private static final TermIndex UNKNOWN = TermIndex.valueOf(Long.MAX_VALUE, Long.MAX_VALUE);

    /** A term, an index, an inode, a birth time and a CRC32C of those. */
    private static final int FILE_BYTES = 4 * Long.BYTES + Integer.BYTES;

    private record MarkOrigin(long inode, long bornNanos) {}

    private final Path path;
    private final MarkOrigin origin;
    private final DiskFile file;
    private volatile TermIndex mark;
    private volatile boolean lacking;

    /** Opens the mark of a log that is synced and ends with {@code last}. */
    SyncMark(ReplicaDirectory directory, TermIndex last) throws IOException {
        path = directory.markFile();
        TermIndex stored = read(directory);
        origin = createOrigin(directory);
        lacking = stored.compareTo(last) > 0;
        mark = lacking ? stored : last;
        AtomicFile.write(directory.disk, path, out -> out.write(encode(mark, origin)));
        file = directory.disk.open(path);
        if (mark.equals(UNKNOWN)) {
            LOG.warn(
                    "The log in {} was cut or copied, and may lack entries that this node has"
                        + " acknowledged. The node does not vote there until it hears from a leader"
                        + " or from all of the group. If you know that it lacks none, stop it and"
                        + " delete {}",
                    directory,
                    path);
        } else if (lacking) {
            LOG.warn(
                    "The log in {} ends at entry {}, but this node has acknowledged entry {}. Until"
                            + " it has that back, it votes only for a node that has it",
                    directory,
                    last.getIndex(),
                    mark.getIndex());
        }
    }

    /** Returns the stored mark. Without a file, that is the start of the log. */
    static TermIndex read(ReplicaDirectory directory) throws IOException {
        Disk disk = directory.disk;
        if (!disk.exists(directory.markFile())) {
            return TermIndex.INITIAL_VALUE;
        }
        try (InputStream in = disk.read(directory.markFile(), 0)) {
            byte[] bytes = Arrays.copyOf(in.readNBytes(FILE_BYTES), FILE_BYTES);
            ByteBuffer fields = ByteBuffer.wrap(bytes);
            TermIndex stored = TermIndex.valueOf(fields.getLong(), fields.getLong());
            return disk.exists(directory.originFile())
                            && Arrays.equals(bytes, encode(stored, originOf(directory)))
                    ? stored
                    : UNKNOWN;
        }
    }

    /** Records that an unknown part of the log is about to be lost. */
    static void forget(ReplicaDirectory directory) throws IOException {
        byte[] bytes = encode(UNKNOWN, createOrigin(directory));
        AtomicFile.write(directory.disk, directory.markFile(), out -> out.write(bytes));
    }

    /** Returns whether the log lacks entries that this copy may have acknowledged. */
    public boolean isLacking() {
        return lacking;
    }

    /** Returns whether this copy may vote for a candidate whose log ends with an entry. */
    public boolean allowsVoteFor(TermIndex candidateLast) {
        return !lacking || candidateLast.compareTo(mark) >= 0;
    }

    /** Notes that the log is synced up to an entry. Call it before anybody is told so. */
    public synchronized void raiseTo(TermIndex synced) throws IOException {
        int order = synced.compareTo(mark);
        if (order > 0) {
            write(synced);
        }
        if (lacking && order >= 0) {
            lacking = false;
            LOG.info("The log beside {} is complete again, so this node votes", path);
        }
    }

    /**
     * Lowers the mark to a bound past which no entry matters, because a leader has replaced those
     * entries or no node has them.
     */
    public synchronized void lowerTo(TermIndex bound) throws IOException {
        if (bound.compareTo(mark) < 0) {
            write(bound);
            file.sync();
        }
    }

    @Override
    public synchronized void close() throws IOException {
        try (file) {
            file.sync();
        }
    }

    @GuardedBy("this")
    private void write(TermIndex next) throws IOException {
        file.write(0, encode(next, origin), 0, FILE_BYTES);
        mark = next;
    }

    private static byte[] encode(TermIndex mark, MarkOrigin origin) {
        ByteBuffer bytes = ByteBuffer.allocate(FILE_BYTES);
        bytes.putLong(mark.getTerm()).putLong(mark.getIndex());
        bytes.putLong(origin.inode()).putLong(origin.bornNanos());
        CRC32C crc = new CRC32C();
        crc.update(bytes.array(), 0, bytes.position());
        return bytes.putInt((int) crc.getValue()).array();
    }

    private static MarkOrigin createOrigin(ReplicaDirectory directory) throws IOException {
        if (!directory.disk.exists(directory.originFile())) {
            AtomicFile.write(directory.disk, directory.originFile(), _ -> {});
        }
        return originOf(directory);
    }

    private static MarkOrigin originOf(ReplicaDirectory directory) throws IOException {
        Path file = directory.originFile();
        return new MarkOrigin(
                (Long) Files.getAttribute(file, "unix:ino"),
                Files.readAttributes(file, BasicFileAttributes.class)
                        .creationTime()
                        .to(TimeUnit.NANOSECONDS));
    }
}
