package dev.olivine.persistence.rdb;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * What DUMP and FUNCTION DUMP give: records as an RDB file has them, the version in two bytes, and
 * a checksum.
 */
public final class DumpPayload {
    /** Is told the size of an array before it is allocated, and throws to prevent that. */
    public interface Memory {
        void claim(long bytes);
    }

    private interface Content {
        void writeTo(RdbOutput out) throws IOException;
    }

    private static final int FOOTER_BYTES = 2 + Long.BYTES;
    private static final int BUFFER_BYTES = 512;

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
        RdbDialect dialect = FieldDeadlines.areIn(entry) ? forFieldDeadlines : RdbDialect.COMMON;
        return encode(out -> new ValueWriter(out, dialect).write(entry, null), dialect, memory);
    }

    public static Bytes ofLibraries(List<Bytes> sources, Memory memory) {
        return encode(out -> RdbWriter.writeLibraries(out, sources), RdbDialect.COMMON, memory);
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

    private RdbInput input(Memory memory) {
        return new RdbInput(records, "the payload", memory::claim);
    }

    /** Writes twice, first to measure, so that a large payload is allocated once. */
    private static Bytes encode(Content content, RdbDialect dialect, Memory memory) {
        long size = write(content, dialect, OutputStream.nullOutputStream());
        memory.claim(size);
        ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(size));
        write(
                content,
                dialect,
                new OutputStream() {
                    @Override
                    public void write(int b) {
                        bytes.put((byte) b);
                    }

                    @Override
                    public void write(byte[] array, int offset, int length) {
                        bytes.put(array, offset, length);
                    }
                });
        return Bytes.of(bytes.array());
    }

    private static long write(Content content, RdbDialect dialect, OutputStream memory) {
        RdbOutput out = new RdbOutput(memory, BUFFER_BYTES);
        try {
            content.writeTo(out);
            out.unsignedByte(dialect.version);
            out.unsignedByte(0);
            out.finish();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.size();
    }
}
