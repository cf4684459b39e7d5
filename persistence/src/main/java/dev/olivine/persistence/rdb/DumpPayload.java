package dev.olivine.persistence.rdb;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * What DUMP and FUNCTION DUMP give: records as an RDB file has them, the version in two bytes, and
 * a checksum.
 */
public final class DumpPayload {
    /** Is told the size of an array before it is allocated, and throws to prevent that. */
    public interface Memory {
        void claim(long bytes);
    }

    private interface PayloadContent {
        void writeTo(RdbOutput out) throws IOException;
    }

    private static final int FOOTER_BYTES = 2 + Long.BYTES;

    /** The room for the codes, the lengths and the footer around a value. */
    private static final int FRAMING_BYTES = 32;

    /** The most that is allocated on a guess at a payload's size. */
    private static final int MAX_GUESS_BYTES = 32 * 1024;

    private final Bytes records;
    private final int version;

    private DumpPayload(Bytes records, int version) {
        this.records = records;
        this.version = version;
    }

    /**
     * Encodes a value, in the version that both Redis and Valkey read if that can hold it.
     *
     * @param forFieldDeadlines the dialect for a hash that has any
     */
    public static Bytes of(Entry entry, RdbDialect forFieldDeadlines, Memory memory) {
        RdbDialect dialect = dialectFor(entry, forFieldDeadlines);
        // Numbers take more room in a payload than in a collection.
        long likelyBytes = entry.isString() ? entry.length() : 2 * entry.heapBytes();
        return encode(
                out -> new ValueWriter(out, dialect).write(entry, null),
                dialect,
                likelyBytes,
                memory);
    }

    /** Returns the bytes that a value takes in a dump, without its type, key and deadline. */
    public static long valueBytes(Entry entry) {
        RdbDialect dialect = dialectFor(entry, RdbDialect.VALKEY);
        RdbOutput counted =
                write(
                        out -> new ValueWriter(out, dialect).write(entry, null),
                        dialect,
                        MAX_GUESS_BYTES);
        return counted.size() - 1 - FOOTER_BYTES;
    }

    public static Bytes ofLibraries(List<Bytes> sources, Memory memory) {
        return encode(out -> RdbWriter.writeLibraries(out, sources), RdbDialect.COMMON, 0, memory);
    }

    /** Returns null if the version is unknown or the checksum is wrong. */
    public static @Nullable DumpPayload open(Bytes bytes) {
        int length = bytes.length() - FOOTER_BYTES;
        if (length < 0) {
            return null;
        }
        ByteBuffer footer =
                ByteBuffer.wrap(bytes.array(), bytes.offset() + length, FOOTER_BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN);
        int version = footer.getShort();
        return RdbDialect.isReadable(version)
                        && footer.getLong()
                                == Crc64.update(0, bytes.array(), bytes.offset(), length + 2)
                ? new DumpPayload(bytes.slice(0, length), version)
                : null;
    }

    /** Reads the value of a DUMP. It can be read again, so a first pass can only verify. */
    public void readValue(ValueSink sink, Memory memory) throws IOException {
        RdbInput in = input(memory);
        new ValueReader(in, version).read(in.unsignedByte(), sink);
        if (in.remaining() > 0) {
            throw in.unreadable("bytes follow the value");
        }
    }

    /** Reads the sources of a FUNCTION DUMP, as copies. */
    public List<Bytes> readLibraries(Memory memory) throws IOException {
        RdbInput in = input(memory);
        List<Bytes> sources = new ArrayList<>();
        while (in.remaining() > 0) {
            int code = in.unsignedByte();
            if (code != RdbFormat.LIBRARY) {
                throw in.unreadable(
                        code == RdbFormat.LIBRARY_PRERELEASE
                                ? "Pre-GA function format not supported"
                                : "given type is not a function");
            }
            sources.add(Bytes.of(in.string().toArray()));
        }
        return sources;
    }

    private static RdbDialect dialectFor(Entry entry, RdbDialect forFieldDeadlines) {
        if (entry.type() == ValueType.STREAM && entry.stream().hasRedisOnlyState()) {
            return RdbDialect.REDIS_8_8;
        }
        return FieldDeadlines.areIn(entry) ? forFieldDeadlines : RdbDialect.COMMON;
    }

    private RdbInput input(Memory memory) {
        return new RdbInput(records, "the payload", memory::claim);
    }

    /** Writes into a small array. If that is too small, it writes again, knowing the exact size. */
    private static Bytes encode(
            PayloadContent content, RdbDialect dialect, long likelyBytes, Memory memory) {
        RdbOutput first =
                write(
                        content,
                        dialect,
                        (int) Math.min(likelyBytes + FRAMING_BYTES, MAX_GUESS_BYTES));
        memory.claim(first.size());
        Bytes whole = first.whole();
        return whole != null
                ? whole
                : Objects.requireNonNull(
                        write(content, dialect, Math.toIntExact(first.size())).whole());
    }

    private static RdbOutput write(PayloadContent content, RdbDialect dialect, int capacity) {
        RdbOutput out = new RdbOutput(null, capacity);
        try {
            content.writeTo(out);
            out.unsignedByte(dialect.version);
            out.unsignedByte(0);
            out.finish();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out;
    }
}
