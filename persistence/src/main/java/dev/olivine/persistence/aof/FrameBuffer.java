package dev.olivine.persistence.aof;

import dev.olivine.persistence.disk.DiskFile;
import dev.olivine.persistence.log.Effects;
import dev.olivine.protocol.Integers;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.Entry;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Whole units as RESP, on their way to becoming one frame.
 *
 * <p>The bytes lie in chunks, so a batch of any size needs no large array. The first chunk leaves
 * room for the frame's line, so a small batch takes one system call.
 */
final class FrameBuffer {
    private static final int CHUNK_BYTES = 128 * 1024;
    private static final byte[] MOVED = {};
    private static final Bytes MULTI = Bytes.of("*1\r\n$5\r\nMULTI\r\n");
    private static final Bytes EXEC = Bytes.of("*1\r\n$4\r\nEXEC\r\n");
    private static final Bytes SET = Bytes.of("*3\r\n$3\r\nSET\r\n");
    private static final Bytes TIMED_SET = Bytes.of("*5\r\n$3\r\nSET\r\n");
    private static final Bytes PXAT = Bytes.of("PXAT");
    private static final Bytes SELECT = Bytes.of("SELECT");
    private static final Bytes NEWLINE = Bytes.of("\r\n");

    private final List<byte[]> chunks = new ArrayList<>();
    private final byte[] header = new byte[Integers.MAX_LENGTH + 1];
    private long end = FrameFormat.LINE_BYTES;

    /** Each frame selects its database afresh, and so can be read without those before it. */
    private int database = -1;

    /** Where the frame will start. Frames are written in order, so that is known in advance. */
    long address;

    static FrameBuffer of(String annotation) {
        FrameBuffer batch = new FrameBuffer();
        batch.put(Bytes.of(annotation));
        return batch;
    }

    long size() {
        return end - FrameFormat.LINE_BYTES;
    }

    /** Where the frame after this one will start. An empty batch is not written. */
    long endAddress() {
        return size() == 0 ? address : address + end;
    }

    /** The database that is selected at its end. */
    int database() {
        return database;
    }

    /**
     * Hands on some whole units, and lets go of them so that a large one is not held twice.
     *
     * @param selected the database that is selected after them
     */
    void moveTo(FrameBuffer target, long from, long to, int selected) {
        long stop = FrameFormat.LINE_BYTES + to;
        for (long at = FrameFormat.LINE_BYTES + from; at < stop; ) {
            int chunk = (int) (at / CHUNK_BYTES);
            int offset = (int) (at % CHUNK_BYTES);
            int count = (int) Math.min(stop - at, CHUNK_BYTES - offset);
            target.put(new Bytes(chunks.get(chunk), offset, count));
            at += count;
            if (count == CHUNK_BYTES) {
                chunks.set(chunk, MOVED);
            }
        }
        target.database = selected;
    }

    void add(Effects effects) {
        boolean several = effects.size() > 1;
        if (several) {
            select(effects.get(0).database());
            put(MULTI);
        }
        for (int i = 0; i < effects.size(); i++) {
            select(effects.get(i).database());
            switch (effects.get(i)) {
                case Effects.Encoded encoded -> put(encoded.resp());
                case Effects.Command command -> putCommand(command.words());
                case Effects.Set set -> putSet(set);
            }
        }
        if (several) {
            put(EXEC);
        }
    }

    /** Writes the frame at an offset, and returns the offset after it. */
    long writeTo(DiskFile file, long offset, FrameFormat frames, long timeMillis)
            throws IOException {
        CRC32C checksum = new CRC32C();
        int count = (int) Math.ceilDiv(end, CHUNK_BYTES);
        for (int i = 0; i < count; i++) {
            int from = i == 0 ? FrameFormat.LINE_BYTES : 0;
            checksum.update(chunk(i), from, used(i) - from);
        }
        frames.writeLine(chunks.getFirst(), offset, size(), timeMillis, checksum.getValue());
        for (int i = 0; i < count; i++) {
            file.write(offset + (long) i * CHUNK_BYTES, chunks.get(i), 0, used(i));
        }
        return offset + end;
    }

    void clear(int keptChunks) {
        chunks.removeIf(chunk -> chunk.length == 0);
        while (chunks.size() > keptChunks) {
            chunks.removeLast();
        }
        end = FrameFormat.LINE_BYTES;
        database = -1;
    }

    private byte[] chunk(int index) {
        if (index == chunks.size()) {
            chunks.add(new byte[CHUNK_BYTES]);
        }
        return chunks.get(index);
    }

    private int used(int chunk) {
        return (int) Math.min(end - (long) chunk * CHUNK_BYTES, CHUNK_BYTES);
    }

    void select(int index) {
        if (database != index) {
            database = index;
            putCommand(List.of(SELECT, Bytes.of(Integers.toBytes(index))));
        }
    }

    private void putCommand(List<Bytes> words) {
        putHeader('*', words.size());
        words.forEach(this::putWord);
    }

    private void putSet(Effects.Set set) {
        boolean expires = set.deadline() != Entry.NO_DEADLINE;
        put(expires ? TIMED_SET : SET);
        putWord(set.key());
        putWord(set.value());
        set.entry().locate(address + end - NEWLINE.length() - set.value().length());
        if (expires) {
            putWord(PXAT);
            putWord(Bytes.of(Integers.toBytes(set.deadline())));
        }
    }

    private void putWord(Bytes word) {
        int at = (int) (end % CHUNK_BYTES);
        if (at == 0 || word.length() > CHUNK_BYTES - at - header.length - 2 * NEWLINE.length()) {
            putHeader('$', word.length());
            put(word);
            put(NEWLINE);
            return;
        }
        // Nearly every word fits in the chunk that is open, and is spared five small copies.
        byte[] chunk = chunks.get((int) (end / CHUNK_BYTES));
        chunk[at] = '$';
        int text = endLine(chunk, Integers.write(word.length(), chunk, at + 1));
        System.arraycopy(word.array(), word.offset(), chunk, text, word.length());
        end += endLine(chunk, text + word.length()) - at;
    }

    private static int endLine(byte[] chunk, int at) {
        chunk[at] = '\r';
        chunk[at + 1] = '\n';
        return at + 2;
    }

    private void putHeader(char type, int number) {
        header[0] = (byte) type;
        put(new Bytes(header, 0, Integers.write(number, header, 1)));
        put(NEWLINE);
    }

    private void put(Bytes bytes) {
        int done = 0;
        while (done < bytes.length()) {
            int chunk = (int) (end / CHUNK_BYTES);
            int at = (int) (end % CHUNK_BYTES);
            int count = Math.min(bytes.length() - done, CHUNK_BYTES - at);
            System.arraycopy(bytes.array(), bytes.offset() + done, chunk(chunk), at, count);
            done += count;
            end += count;
        }
    }
}
