package dev.olivine.server;

import dev.olivine.persistence.disk.DirectoryLock;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.DiskFile;
import dev.olivine.persistence.disk.MappedFile;
import dev.olivine.persistence.disk.ReadableFile;
import dev.olivine.storage.Bytes;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A disk that knows what is synced, can fail at any step, and can lose power. */
final class MemoryDisk implements Disk {
    /** Called before each step that changes the disk. Throws to fail it, or blocks to delay it. */
    interface Fault {
        void before(String step, Path file) throws IOException;
    }

    private static final int SECTOR_BYTES = 512;
    private static final int MAX_EARLIER_VERSIONS = 64;
    private static final int MAX_EARLIER_BYTES = 8 << 20;

    private static final class Inode {
        Instant modified = Instant.EPOCH;
        byte[] bytes = {};
        byte[] synced = {};

        /**
         * Bytes whose sync failed. As on Linux, they stay readable, and no later sync saves them.
         */
        final BitSet dropped = new BitSet();

        /** For a mapped file, whose bytes change in place: what they were at earlier steps. */
        List<byte[]> earlier;

        byte[] now() {
            return earlier == null ? bytes : bytes.clone();
        }
    }

    private final Map<Path, Inode> names = new TreeMap<>();
    private final DirectoryJournal<Inode> journal = new DirectoryJournal<>();
    private final Random random;
    private final Map<ReadableFile, Path> readers = new HashMap<>();

    /** The time of the latest change. Each one is a millisecond after the one before. */
    private Instant now = Instant.ofEpochMilli(TestServer.START_MILLIS);

    /** It also seeds the server, so that one on a copy of this disk makes other replication ids. */
    final long seed;

    volatile Fault fault = (_, _) -> {};

    /** Called before each read of a value. */
    volatile Fault readFault = (_, _) -> {};

    /** The size of a mapped file, small enough for tests to go round it. With 0, none is made. */
    volatile int mappedBytes = 4096;

    MemoryDisk(long seed) {
        this.seed = seed;
        random = new Random(seed);
    }

    /**
     * Returns a disk that maps a file at its real size, which a backlog needs to outlive a crash.
     */
    static MemoryDisk mappingWholeFiles(long seed) {
        MemoryDisk disk = new MemoryDisk(seed);
        disk.mappedBytes = Integer.MAX_VALUE;
        return disk;
    }

    /** Makes every reply wait for the log's own write, as on a file system without mappings. */
    void cannotMap() {
        mappedBytes = 0;
    }

    /** What a new process finds after kill -9. */
    synchronized MemoryDisk afterKill() {
        return copyOf(names, Inode::now);
    }

    /**
     * What a new process finds after a power cut: all that was synced, and any of the sectors and
     * names that were not.
     */
    synchronized MemoryDisk afterPowerCut() {
        return copyOf(journal.afterPowerCut(random), this::surviving);
    }

    /** What kill -9 leaves, and what several different power cuts do. */
    synchronized List<MemoryDisk> afterCrashes() {
        return List.of(afterKill(), afterPowerCut(), afterPowerCut(), afterPowerCut());
    }

    private MemoryDisk copyOf(Map<Path, Inode> files, Function<Inode, byte[]> bytes) {
        MemoryDisk copy = new MemoryDisk(random.nextLong());
        files.forEach(
                (file, inode) -> {
                    copy.put(file, bytes.apply(inode));
                    copy.names.get(file).modified = inode.modified;
                });
        copy.now = now;
        copy.mappedBytes = mappedBytes;
        return copy;
    }

    synchronized Map<Path, String> contents() {
        Map<Path, String> contents = new TreeMap<>();
        names.forEach((file, inode) -> contents.put(file, Bytes.of(inode.bytes).toString()));
        return contents;
    }

    /** As {@link #contents}, with each file's time of modification before its bytes. */
    synchronized Map<Path, String> contentsWithTimes() {
        Map<Path, String> contents = contents();
        contents.replaceAll((file, bytes) -> names.get(file).modified + bytes);
        return contents;
    }

    synchronized void put(Path file, byte[] bytes) {
        Inode inode = new Inode();
        inode.bytes = bytes;
        inode.synced = bytes;
        names.put(file, inode);
        journal.putDurably(file, inode);
        touch(inode);
    }

    private void touch(Inode inode) {
        now = now.plusMillis(1);
        inode.modified = now;
        for (Inode other : names.values()) {
            if (other.earlier != null
                    && (long) other.earlier.size() * other.bytes.length < MAX_EARLIER_BYTES
                    && other.earlier.size() < MAX_EARLIER_VERSIONS) {
                other.earlier.add(other.now());
            }
        }
    }

    /**
     * The system writes the pages of a mapping back when it likes, so each has an age of its own.
     */
    private byte[] survivingMapping(Inode inode) {
        byte[] bytes = inode.now();
        int percentOld = 25 * random.nextInt(3);
        for (int sector = 0; sector < bytes.length; sector += SECTOR_BYTES) {
            if (random.nextInt(100) < percentOld) {
                byte[] old = inode.earlier.get(random.nextInt(inode.earlier.size()));
                System.arraycopy(
                        old, sector, bytes, sector, Math.min(SECTOR_BYTES, bytes.length - sector));
            }
        }
        return bytes;
    }

    private byte[] surviving(Inode inode) {
        if (inode.earlier != null) {
            return survivingMapping(inode);
        }
        int unsynced = inode.bytes.length - inode.synced.length;
        if (unsynced < 0) {
            return random.nextBoolean() ? inode.synced : inode.bytes;
        }
        // A file's size can reach the disk ahead of its bytes, or behind them.
        int size =
                inode.synced.length
                        + (random.nextBoolean() ? unsynced : random.nextInt(unsynced + 1));
        byte[] bytes = Arrays.copyOf(inode.synced, size);
        byte[] written = durable(inode);
        int percentKept = 50 * random.nextInt(3);
        for (int sector = 0; sector < size; sector += SECTOR_BYTES) {
            if (random.nextInt(100) < percentKept) {
                System.arraycopy(
                        written, sector, bytes, sector, Math.min(SECTOR_BYTES, size - sector));
            }
        }
        return bytes;
    }

    private static byte[] durable(Inode inode) {
        byte[] bytes = inode.bytes.clone();
        inode.dropped.stream().forEach(index -> bytes[index] = 0);
        return bytes;
    }

    @Override
    public DiskFile open(Path file) throws IOException {
        fault.before("open", file);
        synchronized (this) {
            if (!names.containsKey(file)) {
                names.put(file, new Inode());
                journal.set(file, names.get(file));
                touch(names.get(file));
            }
            return new OpenFile(file, names.get(file));
        }
    }

    @Override
    public MappedFile createMapped(Path file, int maxBytes) throws IOException {
        if (mappedBytes == 0) {
            return null;
        }
        byte[] zeros = new byte[Math.min(mappedBytes, maxBytes)];
        try (DiskFile created = create(file)) {
            created.write(0, zeros, 0, zeros.length);
        }
        fault.before("map", file);
        synchronized (this) {
            Inode inode = inode(file);
            inode.bytes = zeros.clone();
            inode.earlier = new ArrayList<>(List.of(zeros));
            return new Mapping(file, inode, ByteBuffer.wrap(inode.bytes));
        }
    }

    @Override
    public synchronized InputStream read(Path file, long offset) throws IOException {
        byte[] bytes = inode(file).now();
        return new ByteArrayInputStream(bytes, (int) offset, bytes.length);
    }

    @Override
    public synchronized ReadableFile openToRead(Path file) throws IOException {
        Inode inode = inode(file);
        ReadableFile reader =
                new ReadableFile() {
                    @Override
                    public void read(long position, byte[] bytes) throws IOException {
                        readFault.before("read", file);
                        synchronized (MemoryDisk.this) {
                            if (!readers.containsKey(this)
                                    || position + bytes.length > inode.bytes.length) {
                                throw new IOException("closed, or too short");
                            }
                            System.arraycopy(inode.bytes, (int) position, bytes, 0, bytes.length);
                        }
                    }

                    @Override
                    public void close() {
                        synchronized (MemoryDisk.this) {
                            readers.remove(this);
                        }
                    }
                };
        readers.put(reader, file);
        return reader;
    }

    /** The names of the files that are open to read values from. */
    synchronized List<String> openToRead() {
        return readers.values().stream().map(file -> file.getFileName().toString()).toList();
    }

    /** Flips a bit in the first copy of some text in a file, which stays open to its readers. */
    synchronized void damage(Path file, String text) throws IOException {
        Inode inode = inode(file);
        inode.bytes = inode.bytes.clone();
        inode.bytes[Bytes.of(inode.bytes).toString().indexOf(text)] ^= 1;
        inode.synced = inode.bytes;
    }

    @Override
    public synchronized long size(Path file) throws IOException {
        return inode(file).bytes.length;
    }

    @Override
    public synchronized Instant modified(Path file) throws IOException {
        return inode(file).modified;
    }

    @Override
    public void setModified(Path file, Instant time) throws IOException {
        fault.before("touch", file);
        synchronized (this) {
            inode(file).modified = time;
        }
    }

    /** A directory exists for as long as it holds a file. */
    @Override
    public synchronized Set<String> list(Path directory) {
        return names.keySet().stream()
                .filter(file -> file.getParent().startsWith(directory))
                .map(file -> file.getName(directory.getNameCount()).toString())
                .collect(Collectors.toCollection(HashSet::new));
    }

    @Override
    public void createDirectory(Path directory) throws IOException {
        fault.before("mkdir", directory);
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        fault.before("rename", from);
        synchronized (this) {
            journal.rename(from, to, inode(from));
            names.put(to, inode(from));
            names.remove(from);
        }
    }

    @Override
    public void delete(Path file) throws IOException {
        fault.before("delete", file);
        synchronized (this) {
            if (names.remove(file) != null) {
                journal.set(file, null);
            }
        }
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        fault.before("sync", directory);
        synchronized (this) {
            journal.sync(directory);
        }
    }

    @Override
    public DirectoryLock lock(Path file) {
        return () -> {};
    }

    private Inode inode(Path file) throws NoSuchFileException {
        if (!names.containsKey(file)) {
            throw new NoSuchFileException(file.toString());
        }
        return names.get(file);
    }

    private final class Mapping implements MappedFile {
        private final Path file;
        private final Inode inode;
        private final ByteBuffer bytes;

        Mapping(Path file, Inode inode, ByteBuffer bytes) {
            this.file = file;
            this.inode = inode;
            this.bytes = bytes;
        }

        @Override
        public ByteBuffer bytes() {
            return bytes;
        }

        @Override
        public void sync() throws IOException {
            fault.before("sync", file);
            synchronized (MemoryDisk.this) {
                inode.earlier = new ArrayList<>(List.of(inode.now()));
            }
        }

        @Override
        public void delete() throws IOException {
            MemoryDisk.this.delete(file);
        }
    }

    /** Each change makes a new array, so readers and copies of the disk can share the old one. */
    private final class OpenFile implements DiskFile {
        private final Path file;
        private final Inode inode;
        private volatile boolean closed;

        OpenFile(Path file, Inode inode) {
            this.file = file;
            this.inode = inode;
        }

        @Override
        public void write(long position, byte[] bytes, int offset, int length) throws IOException {
            // A write that fails has still done part of its work.
            store((int) position, bytes, offset, random.nextInt(length + 1));
            step("write");
            store((int) position, bytes, offset, length);
        }

        @Override
        public void truncate(long size) throws IOException {
            step("truncate");
            synchronized (MemoryDisk.this) {
                inode.bytes = Arrays.copyOf(inode.bytes, (int) Math.min(size, inode.bytes.length));
                inode.dropped.clear(inode.bytes.length, Integer.MAX_VALUE);
            }
        }

        @Override
        public void sync() throws IOException {
            try {
                step("sync");
            } catch (IOException e) {
                synchronized (MemoryDisk.this) {
                    inode.dropped.set(
                            Math.min(inode.synced.length, inode.bytes.length), inode.bytes.length);
                }
                throw e;
            }
            synchronized (MemoryDisk.this) {
                inode.synced = durable(inode);
            }
        }

        @Override
        public void close() {
            closed = true;
        }

        private void step(String name) throws IOException {
            if (closed) {
                throw new IllegalStateException(name + " of a closed file: " + file);
            }
            fault.before(name, file);
        }

        private void store(int position, byte[] bytes, int offset, int length) {
            synchronized (MemoryDisk.this) {
                inode.bytes =
                        Arrays.copyOf(inode.bytes, Math.max(inode.bytes.length, position + length));
                System.arraycopy(bytes, offset, inode.bytes, position, length);
                touch(inode);
            }
        }
    }
}
