package dev.olivine.persistence.rdb;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.UserData;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;

/**
 * Reads an RDB file of Redis, Valkey or Olivine from any stream. What Olivine has no place for is
 * refused by name, never skipped.
 */
public final class RdbReader {
    /**
     * Takes the contents of a file. They count only if the whole file then reads without error.
     * Each method discards unless overridden.
     */
    public interface KeySink {
        /** Returns a sink for a pass that only verifies, and refuses any string above this size. */
        static KeySink discardingUpTo(long maxBytes) {
            return new KeySink() {
                @Override
                public void expect(long bytes) throws DataException {
                    if (bytes > maxBytes) {
                        throw new DataException(
                                "A string needs more than this Java heap can load. Nothing was"
                                        + " changed; start with more memory or a larger -Xmx.");
                    }
                }
            };
        }

        /** Called before a string is allocated, with its length. Throws to stop the load. */
        default void expect(long bytes) throws IOException {}

        /**
         * Takes the number of keys that a database is said to have. A damaged file may be wrong.
         */
        default void expectKeys(int database, long keys) {}

        /** Takes the source of a function library. */
        default void library(Bytes source) {}

        /** Takes what an extension keeps under no key, which it must read or skip. */
        default void auxiliary(ModuleReader value) throws IOException {
            value.skip();
        }

        default ValueSink key(int database, Bytes name, long deadline) throws IOException {
            return ValueSink.DISCARD;
        }
    }

    public static final long UNKNOWN_SIZE = RdbInput.UNKNOWN_SIZE;

    static final int HEADER_BYTES = 9;

    /**
     * Limits the auxiliary fields that are kept. Old versions of Redis stored any number of scripts
     * in them.
     */
    private static final int MAX_AUX_FIELDS = 64;

    private static final int MAX_QUOTED_BYTES = 128;

    /** A key takes a type and two lengths, and all but one have a name. */
    private static final int MIN_KEY_BYTES = 4;

    private final RdbInput in;
    private final String source;
    private final int databases;
    private final KeySink sink;
    private final Map<String, String> auxFields = new HashMap<>();
    private int version;
    private long keys;

    // These apply to the next key.
    private int database;
    private long deadline = NO_DEADLINE;

    /**
     * Prepares to read.
     *
     * @param source what errors call the stream
     * @param size no more than this is taken from the stream; or {@link #UNKNOWN_SIZE}
     */
    public RdbReader(InputStream stream, String source, long size, int databases, KeySink sink) {
        this.in = new RdbInput(stream, source, size, this::expect);
        this.source = source;
        this.databases = databases;
        this.sink = sink;
    }

    /** Reads up to the end of the checksum, and returns how many bytes that is. */
    public long read() throws IOException {
        readHeader();
        readRecords(new ValueReader(in, version));
        if (version >= RdbFormat.FIRST_VERSION_WITH_CHECKSUM) {
            long computed = in.checksum();
            long stored = in.littleEndian(8);
            // Redis and Valkey store zero under "rdbchecksum no".
            if (stored != computed && stored != 0) {
                throw in.unreadable(
                        "its checksum does not match, so a byte before this is damaged");
            }
        }
        return in.offset();
    }

    public int version() {
        return version;
    }

    public long keys() {
        return keys;
    }

    /** Returns the auxiliary fields, such as {@code ctime} and {@code repl-id}, by name. */
    public Map<String, String> auxFields() {
        return Map.copyOf(auxFields);
    }

    /**
     * Returns the bytes after the checksum that {@link #read} has already taken from the stream.
     */
    public InputStream readAhead() {
        return in.readAhead();
    }

    private void readHeader() throws IOException {
        String header = in.remaining() < HEADER_BYTES ? "" : in.bytes(HEADER_BYTES).toString();
        if (!header.matches("REDIS\\d{4}|VALKEY\\d{3}")) {
            throw in.unreadable("this is not an RDB file");
        }
        version = Integer.parseInt(header.replaceAll("\\D", ""));
        if (!RdbDialect.isReadable(version)) {
            throw in.unreadable(
                    "it has RDB version %d, and Olivine reads up to %d, and Valkey's %d"
                            .formatted(
                                    version,
                                    RdbDialect.LATEST_REDIS_VERSION,
                                    RdbDialect.VALKEY.version));
        }
    }

    private void readRecords(ValueReader values) throws IOException {
        for (int code = in.unsignedByte(); code != RdbFormat.END; code = in.unsignedByte()) {
            readRecord(values, code);
        }
    }

    private void readRecord(ValueReader values, int code) throws IOException {
        switch (code) {
            case RdbFormat.DEADLINE_MILLIS -> deadline = Math.max(in.littleEndian(8), 0);
            case RdbFormat.DEADLINE_SECONDS -> deadline = Math.max(in.littleEndian(4), 0) * 1000;
            case RdbFormat.SELECT -> database = readDatabase();
            case RdbFormat.AUX -> keepAuxField(in.string(), in.string());
            case RdbFormat.LIBRARY -> sink.library(Bytes.of(in.string().toArray()));
            case RdbFormat.TABLE_SIZES -> readSizes();
            case RdbFormat.SLOT_SIZES -> skipLengths(3);
            case RdbFormat.IDLE_TIME -> skipLengths(1);
            case RdbFormat.FREQUENCY -> in.unsignedByte();
            case RdbFormat.MODULE_AUX -> sink.auxiliary(new ModuleReader(in));
            case RdbFormat.LIBRARY_PRERELEASE ->
                    throw values.unsupported("functions of a release candidate of Redis 7.0");
            case RdbFormat.KEY_METADATA_OR_SLOT_IMPORT ->
                    throw values.unsupported(
                            version == RdbDialect.VALKEY.version
                                    ? "an unfinished import of cluster slots"
                                    : "a module's metadata for a key");
            default -> readKey(values, code);
        }
    }

    private void readKey(ValueReader values, int code) throws IOException {
        values.checkIsValue(code);
        Bytes name = in.string();
        try {
            values.read(code, sink.key(database, name, deadline));
        } catch (UnreadableException e) {
            throw in.unreadable(
                    "%s (key %s in database %d)"
                            .formatted(e.reason(), UserData.quote(name), database));
        }
        keys++;
        deadline = NO_DEADLINE;
        in.releaseStrings();
    }

    private void expect(long bytes) throws IOException {
        try {
            sink.expect(bytes);
        } catch (DataException e) {
            // A damaged length can be the cause too.
            throw new DataException(
                    "%s Reading stopped in %s at offset %d."
                            .formatted(e.getMessage(), source, in.offset()));
        }
    }

    private void keepAuxField(Bytes name, Bytes value) {
        if (auxFields.size() < MAX_AUX_FIELDS) {
            auxFields.put(start(name).toString(), start(value).toString());
        }
    }

    private static Bytes start(Bytes bytes) {
        return bytes.slice(0, Math.min(bytes.length(), MAX_QUOTED_BYTES));
    }

    private void readSizes() throws IOException {
        sink.expectKeys(database, Math.clamp(in.length(), 0, in.remaining() / MIN_KEY_BYTES));
        skipLengths(1);
    }

    private void skipLengths(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            in.length();
        }
    }

    private int readDatabase() throws IOException {
        long index = in.length();
        if (index < 0 || index >= databases) {
            throw in.unreadable(
                    "it has keys in database %d, but the setting databases is %d"
                            .formatted(index, databases));
        }
        return (int) index;
    }
}
