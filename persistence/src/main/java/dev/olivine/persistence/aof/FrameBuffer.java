package dev.olivine.persistence.aof;

import dev.olivine.persistence.backlog.EncodedUnits;
import dev.olivine.persistence.disk.DiskFile;
import dev.olivine.persistence.log.EffectEncoder;
import dev.olivine.persistence.log.Effects;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.Entry;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Whole units as RESP, which will become one frame. Each frame selects its database afresh, so that
 * it can be read without those before it.
 *
 * <p>The bytes lie in chunks, so a frame of any size needs no large array. The first chunk leaves
 * room for the frame's line, so a small frame takes one system call.
 */
final class FrameBuffer extends EffectEncoder implements EncodedUnits {
    private static final int CHUNK_BYTES = 128 * 1024;
    private static final byte[] NO_CHUNK = {};

    private final List<byte[]> chunks = new ArrayList<>();
    private final CRC32C checksum = new CRC32C();

    /** The index of the chunk that is being filled, or -1 before the first byte. */
    private int openChunk = -1;

    /**
     * The frame's length, with its line. It is one field that changes once for each unit, because
     * the writer's thread reads it with no lock.
     */
    private long end = FrameFormat.LINE_BYTES;

    /**
     * The address at which the frame will start. Frames are written in order, so it is known in
     * advance.
     */
    long address;

    static FrameBuffer of(String annotation) {
        FrameBuffer frame = new FrameBuffer();
        frame.put(Bytes.of(annotation));
        frame.updateEnd();
        return frame;
    }

    @Override
    public long size() {
        return end - FrameFormat.LINE_BYTES;
    }

    @Override
    public int database() {
        return database;
    }

    @Override
    public void copyTo(RunSink sink, int selectedDatabase) {
        int from = FrameFormat.LINE_BYTES + (selectedDatabase < 0 ? 0 : skip(selectedDatabase));
        for (int i = 0; i <= openChunk; i++, from = 0) {
            sink.accept(chunks.get(i), from, used(i) - from);
        }
    }

    /** Returns the length of the first command, a SELECT, if it names a database, or else 0. */
    private int skip(int selected) {
        byte[] first = chunks.getFirst();
        int at = FrameFormat.LINE_BYTES + SELECT.length();
        while (first[at++] != '\n') {
            // This passes the line that gives the number's length.
        }
        int index = 0;
        for (; first[at] != '\r'; at++) {
            index = 10 * index + first[at] - '0';
        }
        return index == selected ? at + 2 - FrameFormat.LINE_BYTES : 0;
    }

    /**
     * Moves some whole units to another buffer, and frees their chunks so that a large unit is not
     * held twice.
     *
     * @param selected the database that is selected after them
     */
    void moveTo(FrameBuffer target, long from, long to, int selected) {
        long stop = FrameFormat.LINE_BYTES + to;
        for (long at = FrameFormat.LINE_BYTES + from; at < stop; ) {
            int chunk = (int) (at / CHUNK_BYTES);
            int offset = (int) (at % CHUNK_BYTES);
            int count = (int) Math.min(stop - at, CHUNK_BYTES - offset);
            target.put(chunks.get(chunk), offset, count);
            at += count;
            if (count == CHUNK_BYTES) {
                chunks.set(chunk, NO_CHUNK);
            }
        }
        target.database = selected;
        target.updateEnd();
    }

    void add(Effects effects) {
        putUnit(effects);
        updateEnd();
    }

    void addMessages(Effects messages) {
        putMessages(messages);
        updateEnd();
    }

    void addAnnotation(byte[] line) {
        put(line, 0, line.length);
        updateEnd();
    }

    /** Selects the database that the units which are moved here next begin in. */
    void continueIn(int index) {
        select(index);
        updateEnd();
    }

    /** Writes the frame's line, for an offset in an increment. */
    void seal(FrameFormat frames, long offset, long timeMillis) {
        checksum.reset();
        for (int i = 0; i < chunkCount(); i++) {
            int from = i == 0 ? FrameFormat.LINE_BYTES : 0;
            checksum.update(chunk(i), from, used(i) - from);
        }
        frames.writeLine(chunks.getFirst(), offset, size(), timeMillis, checksum.getValue());
    }

    /** Returns the line that the frame was sealed with. */
    byte[] line() {
        return Arrays.copyOf(chunks.getFirst(), FrameFormat.LINE_BYTES);
    }

    /** Copies the frame to the offset that it was sealed for, and returns the offset after it. */
    long copyTo(QueueRing ring, long offset) {
        for (int i = 0; i < chunkCount(); i++) {
            ring.write(offset + (long) i * CHUNK_BYTES, chunks.get(i), 0, used(i));
        }
        return offset + end;
    }

    /** Seals the frame and writes it at an offset. Returns the offset after it. */
    long writeTo(DiskFile file, long offset, FrameFormat frames, long timeMillis)
            throws IOException {
        seal(frames, offset, timeMillis);
        for (int i = 0; i < chunkCount(); i++) {
            file.write(offset + (long) i * CHUNK_BYTES, chunks.get(i), 0, used(i));
        }
        return offset + end;
    }

    void clear(int keptChunks) {
        if (openChunk > 0) {
            chunks.removeIf(chunk -> chunk.length == 0);
        }
        while (chunks.size() > keptChunks) {
            chunks.removeLast();
        }
        end = FrameFormat.LINE_BYTES;
        database = NO_DATABASE;
        openChunk = -1;
        buffer = NO_CHUNK;
        filled = 0;
    }

    @Override
    protected void makeRoom(int wantedBytes) {
        buffer = chunk(++openChunk);
        filled = openChunk == 0 ? FrameFormat.LINE_BYTES : 0;
    }

    @Override
    protected void valueEncoded(Entry entry, long bytesBack) {
        entry.locate(address + nextOffset() - bytesBack);
    }

    private void updateEnd() {
        end = nextOffset();
    }

    private long nextOffset() {
        return openChunk < 0 ? FrameFormat.LINE_BYTES : (long) openChunk * CHUNK_BYTES + filled;
    }

    private byte[] chunk(int index) {
        if (index == chunks.size()) {
            chunks.add(new byte[CHUNK_BYTES]);
        }
        return chunks.get(index);
    }

    private int chunkCount() {
        return Math.max(openChunk + 1, 1);
    }

    private int used(int chunk) {
        return (int) Math.min(end - (long) chunk * CHUNK_BYTES, CHUNK_BYTES);
    }
}
