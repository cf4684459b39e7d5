package dev.olivine.persistence.values;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.ReadableFile;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.UnreadableValueException;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.ValueSupplier;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The open files that values may lie in. Only our own threads may call what touches them.
 *
 * <p>An address is a file's number in its top 16 bits, and an offset in the rest. Numbers are given
 * out as files are opened, and mean nothing after a restart: loading finds every address anew.
 */
public final class ValueFiles implements ValueSupplier {
    private static final Logger LOG = LoggerFactory.getLogger(ValueFiles.class);
    private static final int OFFSET_BITS = 48;
    private static final int MAX_NUMBER = (1 << (Long.SIZE - OFFSET_BITS)) - 1;

    /** A file that stays open for as long as the log or a pin uses it. */
    static final class OpenFile {
        private final int number;
        private final Path path;
        private final ReadableFile file;
        private volatile long writtenBytes = Long.MAX_VALUE;

        /** The monitor of the {@link ValueFiles} guards it. */
        private int users = 1;

        private OpenFile(int number, Path path, ReadableFile file) {
            this.number = number;
            this.path = path;
            this.file = file;
        }
    }

    private final Disk disk;
    private final boolean enabled;
    private final Map<Integer, OpenFile> byNumber = new ConcurrentHashMap<>();

    @GuardedBy("this")
    private final Map<Path, OpenFile> current = new HashMap<>();

    @GuardedBy("this")
    private int lastNumber;

    /**
     * Makes an empty set. If it is not enabled, it opens nothing, and its addresses are plain
     * offsets.
     */
    public ValueFiles(Disk disk, boolean enabled) {
        this.disk = disk;
        this.enabled = enabled;
    }

    public static boolean inSameFile(long address, long other) {
        return number(address) == number(other);
    }

    public boolean isEnabled() {
        return enabled;
    }

    /** Opens a file, unless it is open, and returns the address of its first byte. */
    public synchronized long addressOf(Path path) throws IOException {
        if (!enabled) {
            return 0;
        }
        OpenFile open = current.get(path);
        if (open == null) {
            open = new OpenFile(freeNumber(), path, disk.openToRead(path));
            current.put(path, open);
            byNumber.put(open.number, open);
        }
        return (long) open.number << OFFSET_BITS;
    }

    /** Notes how far a file that is being appended to can be read. */
    public void writtenTo(long address) {
        OpenFile open = byNumber.get(number(address));
        if (open != null) {
            open.writtenBytes = offset(address);
        }
    }

    @Override
    public boolean holds(ValueLocation location) {
        OpenFile open = byNumber.get(number(location.address()));
        return open != null && offset(location.address()) + location.length() <= open.writtenBytes;
    }

    @Override
    public Bytes read(ValueLocation location) {
        OpenFile open = byNumber.get(number(location.address()));
        if (open == null) {
            throw new UnreadableValueException("its file is closed", null);
        }
        long offset = offset(location.address());
        byte[] value = new byte[location.length()];
        try {
            open.file.read(offset, value);
        } catch (IOException e) {
            throw new UnreadableValueException(
                    place(open, offset) + " cannot be read (" + DataException.describe(e) + ")", e);
        }
        if (!location.matches(Bytes.of(value))) {
            throw new UnreadableValueException(place(open, offset) + " fails its checksum", null);
        }
        return Bytes.of(value);
    }

    /** Closes a file that no key points into, once no pin holds it. */
    public void retire(Path path) {
        OpenFile open;
        synchronized (this) {
            open = current.remove(path);
        }
        if (open != null) {
            release(open);
        }
    }

    public void retireAllBut(Collection<Path> kept) {
        List<Path> paths;
        synchronized (this) {
            paths = List.copyOf(current.keySet());
        }
        paths.stream().filter(path -> !kept.contains(path)).forEach(this::retire);
    }

    /** Closes every file, pinned or not. */
    public void close() {
        byNumber.values().forEach(this::close);
    }

    /** Keeps the current files open until each is {@link #release}d. */
    synchronized List<OpenFile> hold() {
        current.values().forEach(open -> open.users++);
        return List.copyOf(current.values());
    }

    void release(OpenFile open) {
        synchronized (this) {
            if (--open.users > 0) {
                return;
            }
        }
        // Closing a large file that is deleted takes long, and hold is called with shards locked.
        close(open);
    }

    private void close(OpenFile open) {
        try {
            byNumber.remove(open.number);
            open.file.close();
        } catch (IOException e) {
            LOG.warn("Cannot close {}: {}", open.path, DataException.describe(e));
        }
    }

    @GuardedBy("this")
    private int freeNumber() throws IOException {
        if (byNumber.size() == MAX_NUMBER) {
            throw new IOException("iterators that were never closed keep too many files open");
        }
        do {
            lastNumber = lastNumber % MAX_NUMBER + 1;
        } while (byNumber.containsKey(lastNumber));
        return lastNumber;
    }

    private static String place(OpenFile open, long offset) {
        return open.path.getFileName() + " at offset " + offset;
    }

    private static int number(long address) {
        return (int) (address >>> OFFSET_BITS);
    }

    private static long offset(long address) {
        return address & ((1L << OFFSET_BITS) - 1);
    }
}
