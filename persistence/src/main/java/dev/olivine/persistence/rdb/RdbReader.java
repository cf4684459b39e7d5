package dev.olivine.persistence.rdb;

import static dev.olivine.storage.Entry.NO_DEADLINE;

import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.ProgressInput;
import dev.olivine.protocol.Integers;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Keyspace;
import dev.olivine.storage.Type;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/**
 * Reads an RDB file in the forms that {@link RdbWriter} uses. Whatever else it meets is refused,
 * never skipped.
 */
public final class RdbReader {
    /** Takes the keys of a file. They count only if the whole file then reads without error. */
    public interface Sink {
        /** Called before a string is allocated, with its length. Throws to stop the load. */
        void expect(long bytes) throws IOException;

        /** A value of more than a few digits lies in the file as it is, at the offset given. */
        void put(int database, Bytes key, Bytes value, long valueOffset, long deadline)
                throws IOException;

        ElementSink collection(int database, Bytes key, Type type);
    }

    private final RdbInput in;
    private final int databases;
    private final Sink sink;

    private RdbReader(RdbInput in, int databases, Sink sink) {
        this.in = in;
        this.databases = databases;
        this.sink = sink;
    }

    /** Reads a file, and logs the progress of a long one. */
    public static void read(Disk disk, Path file, int databases, Sink sink) throws IOException {
        long size = disk.size(file);
        try (InputStream stream = new ProgressInput(disk, file, size)) {
            read(stream, file, size, databases, sink);
        }
    }

    public static void read(InputStream stream, Path file, long size, int databases, Sink sink)
            throws IOException {
        RdbReader reader = new RdbReader(new RdbInput(stream, file, size), databases, sink);
        int version = reader.readVersion();
        reader.readKeys();
        reader.readTrailer(version);
    }

    private int readVersion() throws IOException {
        String header = Bytes.of(in.bytes(Rdb.MAGIC.length() + 4)).toString();
        if (!header.matches(Rdb.MAGIC + "\\d{4}|VALKEY\\d{3}")) {
            throw in.unreadable("this is not an RDB file");
        }
        if (header.equals(Rdb.VALKEY_HEADER)) {
            return Rdb.VERSION;
        }
        int version = Integer.parseInt(header.replaceAll("\\D", ""));
        if (version > Rdb.VERSION) {
            throw in.unreadable(
                    "it has RDB version " + version + ", and Olivine reads up to " + Rdb.VERSION);
        }
        return version;
    }

    private void readKeys() throws IOException {
        int database = 0;
        long deadline = NO_DEADLINE;
        for (int code = in.unsignedByte(); code != Rdb.END; code = in.unsignedByte()) {
            switch (code) {
                case Rdb.STRING -> {
                    Bytes key = string();
                    Bytes value = string();
                    sink.put(database, key, value, in.offset() - value.length(), deadline);
                    deadline = NO_DEADLINE;
                }
                case Rdb.LIST, Rdb.SET, Rdb.HASH, Rdb.SORTED_SET, Rdb.HASH_WITH_DEADLINES -> {
                    readCollection(code, database, deadline);
                    deadline = NO_DEADLINE;
                }
                case Rdb.DEADLINE_MILLIS -> deadline = Math.max(in.littleEndian(8), 0);
                case Rdb.DEADLINE_SECONDS -> deadline = Math.max(in.littleEndian(4), 0) * 1000;
                case Rdb.SELECT -> database = database();
                case Rdb.AUX -> {
                    string();
                    string();
                }
                case Rdb.TABLE_SIZES -> {
                    length(in.unsignedByte());
                    length(in.unsignedByte());
                }
                case Rdb.IDLE_TIME -> length(in.unsignedByte());
                case Rdb.FREQUENCY -> in.unsignedByte();
                default ->
                        throw in.unreadable(
                                "it has a record of type "
                                        + code
                                        + ", which Olivine does not read");
            }
        }
    }

    private void readCollection(int code, int database, long deadline) throws IOException {
        Type type =
                switch (code) {
                    case Rdb.LIST -> Type.LIST;
                    case Rdb.SET -> Type.SET;
                    case Rdb.SORTED_SET -> Type.SORTED_SET;
                    default -> Type.HASH;
                };
        ElementSink elements = sink.collection(database, string(), type);
        for (long left = length(in.unsignedByte()); left != 0; left--) {
            Bytes name = string();
            Bytes value = type == Type.HASH ? string() : Bytes.EMPTY;
            double score =
                    type == Type.SORTED_SET ? Double.longBitsToDouble(in.littleEndian(8)) : 0;
            long ends = code == Rdb.HASH_WITH_DEADLINES ? in.littleEndian(8) : NO_DEADLINE;
            if (Double.isNaN(score) || ends < NO_DEADLINE) {
                throw in.unreadable("a score or a field's deadline is out of range");
            }
            elements.add(name, value, score, ends);
        }
        elements.end(deadline);
    }

    private void readTrailer(int version) throws IOException {
        if (version >= Rdb.FIRST_VERSION_WITH_CHECKSUM) {
            long computed = in.checksum();
            long stored = in.littleEndian(8);
            // Redis stores zero under "rdbchecksum no".
            if (stored != computed && stored != 0) {
                throw in.unreadable(
                        "its checksum does not match, so a byte before this is damaged");
            }
        }
        if (in.remaining() > 0) {
            throw in.unreadable("bytes follow the end mark");
        }
    }

    private int database() throws IOException {
        long index = length(in.unsignedByte());
        if (index < 0 || index >= databases) {
            throw in.unreadable(
                    "it has keys in database "
                            + index
                            + ", but the setting databases is "
                            + databases);
        }
        return (int) index;
    }

    private Bytes string() throws IOException {
        int first = in.unsignedByte();
        return Bytes.of(
                switch (first) {
                    case Rdb.INTEGER_8_BITS -> Integers.toBytes(in.littleEndian(1));
                    case Rdb.INTEGER_16_BITS -> Integers.toBytes(in.littleEndian(2));
                    case Rdb.INTEGER_32_BITS -> Integers.toBytes(in.littleEndian(4));
                    case Rdb.COMPRESSED ->
                            throw in.unreadable(
                                    "it has a compressed string; save it with rdbcompression no");
                    default -> plainString(length(first));
                });
    }

    private byte[] plainString(long length) throws IOException {
        if (length < 0 || length > Math.min(in.remaining(), Keyspace.MAX_ENTRY_BYTES)) {
            throw in.unreadable("a string runs past the end of the file");
        }
        sink.expect(length);
        return in.bytes((int) length);
    }

    private long length(int first) throws IOException {
        if (first < Rdb.LENGTH_14_BITS) {
            return first;
        } else if (first < Rdb.LENGTH_32_BITS) {
            return (long) (first - Rdb.LENGTH_14_BITS) << 8 | in.unsignedByte();
        } else if (first <= Rdb.LENGTH_64_BITS) {
            return in.bigEndian(first == Rdb.LENGTH_32_BITS ? 4 : 8);
        }
        throw in.unreadable("a length is malformed");
    }
}
