package dev.olivine.persistence.aof;

import dev.olivine.persistence.disk.DiskFile;
import dev.olivine.persistence.disk.MappedFile;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.InstantSource;
import java.util.function.BooleanSupplier;

/**
 * The end of an increment, ahead of the file: finished frames in the mapped {@link QueueFile},
 * which the writer has yet to copy. The increment's byte at an offset lies at that offset modulo
 * the ring's capacity.
 *
 * <p>So the ring needs no records or counters of its own. A frame's line is valid only for one file
 * and one offset, and a start looks in the ring for the frame at the offset where the file ends,
 * and then for the next. What the file already has is never looked at, and a frame that is half
 * there or from an earlier lap fails its checks. A frame that was added is never taken back.
 *
 * <p>The {@link LogQueue}'s lock guards it. The writer reads a {@link RingRange} with no lock,
 * which is safe because those bytes are not reused until it reports them written.
 */
final class QueueRing {
    /** The frames between two offsets of the increment, the last of which ends at a position. */
    record RingRange(QueueRing ring, long from, long to, long position) implements LogQueue.Write {
        @Override
        public long size() {
            return to - from;
        }

        void writeTo(DiskFile file) throws IOException {
            for (long at = from; at < to; ) {
                ByteBuffer run = ring.run(at, to);
                long end = at + run.remaining();
                file.write(at, run);
                at = end;
            }
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(QueueRing.class);

    private final ByteBuffer bytes;
    private final int capacity;
    private final InstantSource clock;
    private final BooleanSupplier suffices;

    /** The format of the increment, or null if the ring takes no frames. */
    private final @Nullable FrameFormat frames;

    /** The offset up to which the increment is written. */
    private long head;

    /** The offset after the last frame. */
    private long tail;

    /** Whether a store has failed, as {@link MappedFile} describes. No frame may follow it. */
    private boolean faulted;

    /**
     * Makes an empty ring for an increment of some length.
     *
     * @param suffices tells whether a frame is as safe here as the log promises
     */
    QueueRing(
            ByteBuffer bytes,
            @Nullable FrameFormat frames,
            long length,
            InstantSource clock,
            BooleanSupplier suffices) {
        this.bytes = bytes;
        this.capacity = bytes.capacity();
        this.frames = frames;
        this.clock = clock;
        this.suffices = suffices;
        this.head = length;
        this.tail = length;
    }

    /** Returns a ring in the heap that holds some frames, and takes no more. */
    static QueueRing holding(QueuedFrames queued) {
        byte[] frames = queued.bytes();
        QueueRing ring =
                new QueueRing(
                        ByteBuffer.allocate(frames.length),
                        null,
                        queued.offset(),
                        InstantSource.system(),
                        () -> false);
        ring.write(queued.offset(), frames, 0, frames.length);
        ring.tail = queued.end();
        return ring;
    }

    /** Returns a ring that holds nothing and takes nothing. */
    static QueueRing closed() {
        return holding(QueuedFrames.none());
    }

    int capacity() {
        return capacity;
    }

    /** Returns how many bytes the increment lacks. */
    long size() {
        return tail - head;
    }

    /** Returns whether it would take a frame of this many bytes. */
    boolean accepts(long frameBytes) {
        return !faulted
                && size() + FrameFormat.LINE_BYTES + frameBytes <= capacity
                && suffices.getAsBoolean();
    }

    /** Adds a frame, or returns false if it is not accepted. */
    boolean add(FrameBuffer frame) {
        if (frames == null || !accepts(frame.size())) {
            return false;
        }
        frame.seal(frames, tail, clock.millis());
        long end;
        try {
            end = frame.copyTo(this, tail);
            MappedFile.checkStores();
        } catch (InternalError e) {
            faulted = true;
            LOG.warn(
                    "The log's queue cannot be written, so replies wait for the log until a"
                            + " rewrite");
            return false;
        }
        tail = end;
        return true;
    }

    /** Returns all that the increment lacks, given the position of the last frame. */
    RingRange unwritten(long position) {
        return new RingRange(this, head, tail, position);
    }

    /** Notes the increment's length, which may include a frame that did not pass through here. */
    void writtenTo(long length) {
        head = length;
        tail = Math.max(tail, length);
    }

    /** Returns a copy of what the increment lacks. */
    QueuedFrames copy() {
        ByteBuffer copy = ByteBuffer.allocate((int) size());
        while (copy.hasRemaining()) {
            copy.put(run(head + copy.position(), tail));
        }
        return new QueuedFrames(head, copy.array(), 0);
    }

    /** Stores bytes of the increment, from an offset on. */
    void write(long offset, byte[] source, int from, int length) {
        if (length > 0) {
            int index = (int) (offset % capacity);
            int first = Math.min(length, capacity - index);
            bytes.put(index, source, from, first);
            if (first < length) {
                bytes.put(0, source, from + first, length - first);
            }
        }
    }

    /** Returns the bytes between two offsets, or as many as come before the ring wraps. */
    private ByteBuffer run(long from, long to) {
        int index = (int) (from % capacity);
        return bytes.slice(index, (int) Math.min(to - from, capacity - index));
    }
}
