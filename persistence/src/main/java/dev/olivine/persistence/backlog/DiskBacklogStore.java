package dev.olivine.persistence.backlog;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.FileThread;
import dev.olivine.persistence.disk.IoStep;
import dev.olivine.persistence.disk.MappedFile;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.zip.CRC32C;

/**
 * A backlog's bytes on disk, where they cost no heap and outlive {@code kill -9}.
 *
 * <p>An append is a copy into a small mapped ring of blocks, with no system call. The backlog's
 * thread writes each full batch of blocks to a segment file, and the ring uses a batch's place
 * again only after that. So the ring and the segments together always hold everything, and a
 * replica that keeps up is served from the ring. Where the file system cannot map, the ring is in
 * the heap, and a crash loses the backlog.
 */
final class DiskBacklogStore implements BacklogStore {
    private static final Logger LOG = LoggerFactory.getLogger(DiskBacklogStore.class);

    /** It divides a segment, so that a batch is one write. */
    private static final int BLOCKS_PER_BATCH = 8;

    private static final int BATCHES = 4;
    private static final int RING_BLOCKS = BATCHES * BLOCKS_PER_BATCH;
    private static final int RING_BYTES = RING_BLOCKS * BlockFormat.BYTES;

    /** A store that an earlier run left, with the stretch of the stream that it has. */
    record ReopenedStore(DiskBacklogStore store, ReplicationHistory history, long startOffset) {}

    private final BacklogFiles files;
    private final FileThread thread;
    private final BlockFormat format;
    private final long firstOffset;
    private final @Nullable MappedFile mapping;
    private final ByteBuffer ring;

    /** For each batch of the ring, the write that must end before its place is used again. */
    private final CompletableFuture<?>[] writes = new CompletableFuture<?>[BATCHES];

    private long openBlock;
    private CRC32C checksum = new CRC32C();

    /** The oldest block that is still in the ring. */
    private long firstInRing;

    /** The oldest block that no write has been started for. */
    private long firstUnwritten;

    private long firstSegment;

    /** Whether the last write failed. Only the backlog's thread uses it. */
    private boolean failing;

    /** It runs on the backlog's thread. */
    private DiskBacklogStore(BacklogFiles files, FileThread thread, BacklogIndex index)
            throws IOException {
        this.files = files;
        this.thread = thread;
        this.format = new BlockFormat(index.salt());
        this.firstOffset = index.firstOffset();
        MappedFile mapped = files.createRing(RING_BYTES);
        if (mapped != null && mapped.bytes().capacity() < RING_BYTES) {
            mapped.delete();
            mapped = null;
        }
        mapping = mapped;
        ring = mapped == null ? ByteBuffer.allocate(RING_BYTES) : mapped.bytes();
        Arrays.fill(writes, CompletableFuture.completedFuture(true));
    }

    /** Makes an empty store, in place of whatever the directory holds. */
    static DiskBacklogStore create(BacklogFiles files, FileThread thread, BacklogIndex index)
            throws IOException {
        return thread.call(
                () -> {
                    files.deleteAll();
                    files.writeIndex(index);
                    DiskBacklogStore store = new DiskBacklogStore(files, thread, index);
                    store.endAt(index.firstOffset(), new byte[BlockFormat.BYTES]);
                    return store;
                });
    }

    /**
     * Opens the directory's store and ends it at a position. Returns null unless it reaches that.
     */
    static @Nullable ReopenedStore reopen(BacklogFiles files, FileThread thread, StreamPosition end)
            throws IOException {
        return thread.call(() -> Optional.ofNullable(recover(files, thread, end))).orElse(null);
    }

    private static @Nullable ReopenedStore recover(
            BacklogFiles files, FileThread thread, StreamPosition end) throws IOException {
        BacklogIndex index = files.readIndex();
        if (index == null
                || !index.history().includes(end.id(), end.offset())
                || end.offset() < index.firstOffset()) {
            return null;
        }
        BlockFormat format = new BlockFormat(index.salt());
        long last = BlockFormat.blockOf(end.offset());
        byte[] ring = files.readRing(RING_BYTES);
        for (long block = Math.max(last - RING_BLOCKS + 1, 0);
                block <= last && ring.length == RING_BYTES;
                block++) {
            byte[] bytes =
                    Arrays.copyOfRange(ring, placeOf(block), placeOf(block) + BlockFormat.BYTES);
            if (format.verifiedLength(block, bytes) > 0) {
                files.write(block, ByteBuffer.wrap(bytes));
            }
        }
        byte[] lastBlock = readUpTo(end.offset(), files, format);
        DiskBacklogStore store = new DiskBacklogStore(files, thread, index);
        store.cutAt(end.offset(), lastBlock);
        long start = Math.max(index.firstOffset(), files.firstBlock() * BlockFormat.DATA_BYTES);
        return new ReopenedStore(store, index.history().backTo(end.id()), start);
    }

    @Override
    public void append(long offset, byte[] bytes, int from, int length) throws IOException {
        try {
            for (int done = 0; done < length; ) {
                int index = BlockFormat.indexOf(offset + done);
                int count = Math.min(length - done, BlockFormat.DATA_BYTES - index);
                put(index, bytes, from + done, count);
                done += count;
                if (index + count == BlockFormat.DATA_BYTES) {
                    openNextBlock();
                }
            }
            MappedFile.checkStores();
        } catch (InternalError e) {
            throw ringFault(e);
        }
    }

    @Override
    public int readRecent(long offset, byte[] target, int maxLength) throws IOException {
        if (BlockFormat.blockOf(offset) < firstInRing) {
            return 0;
        }
        try {
            for (int done = 0; done < maxLength; ) {
                int index = BlockFormat.indexOf(offset + done);
                int count = Math.min(maxLength - done, BlockFormat.DATA_BYTES - index);
                int place = placeOf(BlockFormat.blockOf(offset + done));
                ring.get(place + BlockFormat.HEADER_BYTES + index, target, done, count);
                done += count;
            }
            MappedFile.checkStores();
            return maxLength;
        } catch (InternalError e) {
            throw ringFault(e);
        }
    }

    @Override
    public int readOlder(long offset, byte[] target, int maxLength) throws IOException {
        int index = BlockFormat.indexOf(offset);
        int count = Math.min(maxLength, BlockFormat.DATA_BYTES - index);
        long block = BlockFormat.blockOf(offset);
        byte[] bytes = thread.call(() -> readVerified(block, index + count, files, format));
        System.arraycopy(bytes, BlockFormat.HEADER_BYTES + index, target, 0, count);
        return count;
    }

    @Override
    public void dropBefore(long offset) {
        long block = BlockFormat.blockOf(offset);
        if (block / BacklogFiles.BLOCKS_PER_SEGMENT > firstSegment) {
            firstSegment = block / BacklogFiles.BLOCKS_PER_SEGMENT;
            var _ = thread.start(() -> logFailure(() -> files.deleteBefore(block)));
        }
    }

    @Override
    public void truncate(long offset) throws IOException {
        writeUpTo(openBlock + 1);
        thread.run(
                () -> {
                    byte[] lastBlock = readUpTo(offset, files, format);
                    ring.put(0, new byte[RING_BYTES]);
                    cutAt(offset, lastBlock);
                    if (mapping != null) {
                        mapping.sync();
                    }
                });
    }

    @Override
    public void record(ReplicationHistory history) throws IOException {
        thread.run(() -> files.writeIndex(new BacklogIndex(format.salt(), firstOffset, history)));
    }

    @Override
    public boolean isOnDisk() {
        return true;
    }

    @Override
    public long heapBytes() {
        return mapping == null ? RING_BYTES : 0;
    }

    @Override
    public void close(boolean keep) {
        if (keep) {
            writeUpTo(openBlock + 1);
        }
        IoStep cleanUp =
                () -> {
                    if (mapping != null) {
                        mapping.delete();
                    }
                    if (!keep) {
                        files.deleteAll();
                    }
                };
        thread.start(() -> logFailure(cleanUp)).join();
    }

    /** Makes an offset the end, given the block that it lies in. The ring holds no other block. */
    private void endAt(long offset, byte[] block) {
        openBlock = BlockFormat.blockOf(offset);
        firstInRing = openBlock;
        firstUnwritten = openBlock;
        checksum = format.beginChecksum(openBlock);
        put(0, block, BlockFormat.HEADER_BYTES, BlockFormat.indexOf(offset));
    }

    /** As {@link #endAt}, and durably removes the later bytes that the segments have. */
    private void cutAt(long offset, byte[] block) throws IOException {
        endAt(offset, block);
        files.write(openBlock, ring.slice(placeOf(openBlock), BlockFormat.BYTES));
        files.deleteAfter(openBlock);
    }

    /** The header is one store, and comes last, so the block is good wherever the process dies. */
    private void put(int index, byte[] bytes, int from, int count) {
        int place = placeOf(openBlock);
        ring.put(place + BlockFormat.HEADER_BYTES + index, bytes, from, count);
        checksum.update(bytes, from, count);
        VarHandle.storeStoreFence();
        ring.putLong(place, BlockFormat.header(index + count, checksum));
    }

    private void openNextBlock() {
        openBlock++;
        if (openBlock % BLOCKS_PER_BATCH == 0) {
            writeUpTo(openBlock);
            writes[batchOf(openBlock)].join();
        }
        firstInRing = Math.max(firstInRing, openBlock - RING_BLOCKS + 1);
        checksum = format.beginChecksum(openBlock);
    }

    /** Starts writing the blocks before one. Those that are unwritten all lie in one batch. */
    private void writeUpTo(long endBlock) {
        long first = firstUnwritten;
        ByteBuffer blocks =
                ring.slice(placeOf(first), (int) (endBlock - first) * BlockFormat.BYTES);
        writes[batchOf(first)] = thread.start(() -> logFailure(() -> files.write(first, blocks)));
        firstUnwritten = endBlock;
    }

    /** A block that was not written fails its check, so a failure costs at most a full sync. */
    private void logFailure(IoStep step) {
        try {
            step.run();
            failing = false;
        } catch (IOException e) {
            if (!failing) {
                LOG.warn(
                        "Cannot write the backlog, so a replica that falls behind will need a full"
                                + " sync: {}",
                        DataException.describe(e));
            }
            failing = true;
        }
    }

    /** Reads the block that an offset lies in, which must hold the bytes before that offset. */
    private static byte[] readUpTo(long offset, BacklogFiles files, BlockFormat format)
            throws IOException {
        int length = BlockFormat.indexOf(offset);
        return length == 0
                ? new byte[BlockFormat.BYTES]
                : readVerified(BlockFormat.blockOf(offset), length, files, format);
    }

    private static byte[] readVerified(
            long block, int minLength, BacklogFiles files, BlockFormat format) throws IOException {
        byte[] bytes = files.read(block);
        if (format.verifiedLength(block, bytes) < minLength) {
            throw new DataException("block " + block + " in " + files + " is damaged or cut short");
        }
        return bytes;
    }

    private static int placeOf(long block) {
        return (int) (block % RING_BLOCKS) * BlockFormat.BYTES;
    }

    private static int batchOf(long block) {
        return (int) (block / BLOCKS_PER_BATCH % BATCHES);
    }

    private IOException ringFault(InternalError cause) {
        return new IOException("the ring in " + files + " cannot be used", cause);
    }
}
