package dev.olivine.persistence.aof;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.DiskFile;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * A small file beside an open increment that says how much of it has been synced.
 *
 * <p>A power cut can keep a later page of the unsynced part and lose an earlier one. That looks
 * like damage in the middle of the log, and only this number tells the two apart. The file itself
 * is never synced: it is written after the sync that it reports, so it can only understate.
 */
final class SyncedLength implements Closeable {

    private static final Logger LOG = LoggerFactory.getLogger(SyncedLength.class);
    private static final int DIGITS = 16;

    private final Disk disk;
    private final Path path;

    /** Null until the file has been made. */
    private volatile @Nullable DiskFile file;

    SyncedLength(Disk disk, Path increment) {
        this.disk = disk;
        this.path = pathFor(increment);
    }

    /** Makes the file, unless it is open. Its name is durable once the directory is synced. */
    DiskFile open() throws IOException {
        DiskFile opened = file;
        if (opened == null) {
            opened = disk.open(path);
            file = opened;
        }
        return opened;
    }

    /** Returns how much of an increment is known to be synced: all of it, if it is not open. */
    static long of(Disk disk, Path increment) throws IOException {
        Path path = pathFor(increment);
        if (!disk.exists(path)) {
            return Long.MAX_VALUE;
        }
        String digits = disk.peek(path, 0, DIGITS);
        return digits.matches("\\p{XDigit}{" + DIGITS + "}")
                ? HexFormat.fromHexDigitsToLong(digits)
                : 0;
    }

    void note(long length) {
        try {
            open().write(0, HexFormat.of().toHexDigits(length).getBytes(US_ASCII), 0, DIGITS);
        } catch (IOException e) {
            LOG.debug("{} keeps an earlier length: {}", path, DataException.describe(e));
        }
    }

    /** Removes the file, once all of its increment is synced for good. */
    void delete() throws IOException {
        disk.delete(path);
    }

    @Override
    public void close() throws IOException {
        DiskFile opened = file;
        if (opened != null) {
            opened.close();
        }
    }

    /** Returns the name of the file that is about an increment. */
    static String nameFor(String increment) {
        return increment.replaceFirst("(\\.incr\\.aof)?$", ".synced");
    }

    private static Path pathFor(Path increment) {
        return Path.of(nameFor(increment.toString()));
    }
}
