package dev.olivine.persistence.rdb;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Entry;
import dev.olivine.storage.HashValue;
import dev.olivine.storage.ListValue;
import dev.olivine.storage.Member;
import dev.olivine.storage.Members;
import dev.olivine.storage.SetValue;
import dev.olivine.storage.Snapshot;
import dev.olivine.storage.SortedSetValue;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Iterator;

/**
 * Writes the pages of a snapshot as an RDB file. Strings are stored as they are, and collections in
 * their plainest forms, an element at a time.
 */
public final class RdbWriter {
    private static final int BUFFER_BYTES = 256 * 1024;

    /** Room for the longest run of opcodes and numbers between two strings. */
    private static final int MARGIN_BYTES = 48;

    private final OutputStream out;
    private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
    private long checksum;
    private int database = -1;

    public RdbWriter(OutputStream out, long nowMillis, boolean hasFieldDeadlines)
            throws IOException {
        this.out = out;
        buffer.put(
                (hasFieldDeadlines ? Rdb.VALKEY_HEADER : Rdb.MAGIC + "00" + Rdb.VERSION)
                        .getBytes(US_ASCII));
        buffer.put((byte) Rdb.AUX);
        string(Bytes.of("ctime"));
        string(Bytes.of(Long.toString(nowMillis / 1000)));
    }

    /** Pages may come in any order: the format lets a database be selected again. */
    public void write(Snapshot.Page page) throws IOException {
        for (Entry entry : page.entries()) {
            if (database != page.database()) {
                database = page.database();
                buffer.put((byte) Rdb.SELECT);
                length(database);
            }
            if (entry.expires()) {
                buffer.put((byte) Rdb.DEADLINE_MILLIS).putLong(Long.reverseBytes(entry.deadline()));
            }
            if (entry.isString()) {
                begin(Rdb.STRING, entry);
                string(entry.value());
            } else {
                collection(entry);
            }
        }
    }

    public void finish() throws IOException {
        buffer.put((byte) Rdb.END);
        flush();
        buffer.putLong(Long.reverseBytes(checksum));
        flush();
    }

    private void collection(Entry entry) throws IOException {
        switch (entry.collection()) {
            case ListValue list -> {
                begin(Rdb.LIST, entry);
                length(list.size());
                for (Iterator<Bytes> elements = list.range(0, list.size(), false);
                        elements.hasNext(); ) {
                    string(elements.next());
                }
            }
            case SetValue set -> members(Rdb.SET, entry, set);
            case SortedSetValue set -> members(Rdb.SORTED_SET, entry, set);
            case HashValue hash ->
                    members(hash.hasDeadlines() ? Rdb.HASH_WITH_DEADLINES : Rdb.HASH, entry, hash);
        }
    }

    private void members(int code, Entry entry, Members members) throws IOException {
        begin(code, entry);
        length(members.size());
        for (Member member : members) {
            string(member.name());
            if (code == Rdb.SORTED_SET) {
                buffer.putLong(Long.reverseBytes(Double.doubleToRawLongBits(member.score())));
            } else if (code != Rdb.SET) {
                string(member.value());
            }
            if (code == Rdb.HASH_WITH_DEADLINES) {
                buffer.putLong(Long.reverseBytes(member.deadline()));
            }
        }
    }

    private void begin(int code, Entry entry) throws IOException {
        buffer.put((byte) code);
        string(entry.key());
    }

    private void string(Bytes bytes) throws IOException {
        length(bytes.length());
        if (bytes.length() > buffer.remaining() - MARGIN_BYTES) {
            flush();
        }
        if (bytes.length() > buffer.remaining() - MARGIN_BYTES) {
            emit(bytes.array(), bytes.offset(), bytes.length());
        } else {
            buffer.put(bytes.array(), bytes.offset(), bytes.length());
        }
    }

    private void length(int length) {
        if (length < 1 << 6) {
            buffer.put((byte) length);
        } else if (length < 1 << 14) {
            buffer.putShort((short) (Rdb.LENGTH_14_BITS << 8 | length));
        } else {
            buffer.put((byte) Rdb.LENGTH_32_BITS).putInt(length);
        }
    }

    @SuppressWarnings("ByteBufferBackingArray") // Allocated above, so its array starts at 0.
    private void flush() throws IOException {
        emit(buffer.array(), 0, buffer.position());
        buffer.clear();
    }

    private void emit(byte[] bytes, int offset, int length) throws IOException {
        checksum = Crc64.update(checksum, bytes, offset, length);
        out.write(bytes, offset, length);
    }
}
