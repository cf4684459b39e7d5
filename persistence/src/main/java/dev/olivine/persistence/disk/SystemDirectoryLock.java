package dev.olivine.persistence.disk;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.READ;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A POSIX lock on a file in the directory, with three guards against that lock's one flaw: a
 * process loses it as soon as it closes any descriptor of the file, as an embedding program does
 * when it copies its directory.
 *
 * <ul>
 *   <li>A second server in this JVM fails before it opens the file, on a shared lock of the
 *       directory. The JVM refuses overlapping locks by a table of its own, even shared ones.
 *   <li>The file names the holder's process, and another one stays out for as long as that process
 *       has the file open.
 *   <li>For a process that cannot see the holder's, as in another container, the lock is
 *       {@linkplain #renew renewed}. It is held in two halves, so that one is locked while the
 *       other is renewed.
 * </ul>
 */
final class SystemDirectoryLock implements DirectoryLock {
    private static final Logger LOG = LoggerFactory.getLogger(SystemDirectoryLock.class);
    private static final int MAX_PROCESS_ID_DIGITS = 18;

    private final FileChannel directory;
    private final FileChannel channel;
    private final @Nullable FileLock[] halves = new FileLock[2];

    private SystemDirectoryLock(FileChannel directory, FileChannel channel) {
        this.directory = directory;
        this.channel = channel;
    }

    /** Takes the lock, or throws who has it. */
    static DirectoryLock take(Path file) throws IOException {
        FileChannel directory = FileChannel.open(file.toAbsolutePath().resolveSibling(""), READ);
        SystemDirectoryLock lock;
        try {
            if (directory.tryLock(0, Long.MAX_VALUE, true) == null || isOpenInItsHolder(file)) {
                throw inUse(file);
            }
            lock = new SystemDirectoryLock(directory, SystemDisk.openPrivately(file));
        } catch (OverlappingFileLockException e) {
            directory.close();
            throw inUse(file);
        } catch (IOException e) {
            directory.close();
            throw e;
        }
        try {
            if (!lock.lockHalves()) {
                throw inUse(file);
            }
        } catch (IOException e) {
            lock.closeChannels();
            throw e;
        }
        lock.nameHolder();
        return lock;
    }

    @Override
    public void renew() throws IOException {
        var _ = lockHalves(); // A start that is about to be refused may hold one for a moment.
    }

    @Override
    public void close() throws IOException {
        try (Closeable _ = this::closeChannels) {
            channel.truncate(0);
        }
    }

    private boolean lockHalves() throws IOException {
        for (int half = 0; half < halves.length; half++) {
            FileLock held = halves[half];
            if (held != null) {
                held.release();
            }
            halves[half] = channel.tryLock(half, 1, false);
            if (halves[half] == null) {
                return false;
            }
        }
        return true;
    }

    private void nameHolder() {
        try {
            channel.truncate(0);
            channel.write(US_ASCII.encode(Long.toString(ProcessHandle.current().pid())), 0);
        } catch (IOException e) {
            // A server must start on a full disk, to serve reads. The lock itself is held.
            LOG.warn("Cannot write to the lock file: {}", DataException.describe(e));
        }
    }

    private void closeChannels() throws IOException {
        try (directory) {
            channel.close();
        }
    }

    private static boolean isOpenInItsHolder(Path file) throws IOException {
        if (Files.notExists(file)) {
            return false;
        }
        String holder;
        try (InputStream in = Files.newInputStream(file)) {
            holder = new String(in.readNBytes(MAX_PROCESS_ID_DIGITS), US_ASCII);
        }
        // The file must be closed by now. This process may have the id of a holder that crashed,
        // as it always does in a container.
        return holder.matches("\\d+") && LocalProcesses.hasOpen(holder, file.toRealPath());
    }

    private static DataException inUse(Path lock) {
        return new DataException(
                "%s is in use by another Olivine server, which has locked %s. Stop that server, or give this one its own dir."
                        .formatted(lock.getParent(), lock.getFileName()));
    }
}
