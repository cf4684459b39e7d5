package dev.olivine.persistence.rdb;

import dev.olivine.storage.AuxiliaryValue;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.Snapshot;
import dev.olivine.storage.value.Entry;

import java.io.IOException;
import java.io.OutputStream;
import java.util.BitSet;
import java.util.List;

/** Writes the pages of a snapshot as an RDB file. */
public final class RdbWriter {
    private static final int BUFFER_BYTES = 256 * 1024;

    private final RdbOutput out;
    private final ValueWriter values;
    private final BitSet sized = new BitSet();
    private int database = -1;

    public RdbWriter(OutputStream stream, RdbDialect dialect) throws IOException {
        out = new RdbOutput(stream, BUFFER_BYTES);
        values = new ValueWriter(out, dialect);
        out.bytes(Bytes.of(dialect.header()));
    }

    /** Writes an auxiliary field. Redis and Valkey skip those that they do not know. */
    public void auxField(String name, String value) throws IOException {
        out.unsignedByte(RdbFormat.AUX);
        out.string(Bytes.of(name));
        out.string(Bytes.of(value));
    }

    public void auxField(String name, long value) throws IOException {
        auxField(name, Long.toString(value));
    }

    public void libraries(List<Bytes> sources) throws IOException {
        writeLibraries(out, sources);
    }

    public void auxiliary(List<AuxiliaryValue<?>> all) throws IOException {
        for (AuxiliaryValue<?> value : all) {
            out.unsignedByte(RdbFormat.MODULE_AUX);
            new ModuleWriter(out).write(value);
        }
    }

    /** Pages may come in any order: the format lets a database be selected again. */
    public void write(Snapshot.Page page) throws IOException {
        for (Entry entry : page.entries()) {
            select(page.database());
            if (entry.expires()) {
                out.unsignedByte(RdbFormat.DEADLINE_MILLIS);
                out.littleEndian(entry.deadline());
            }
            values.write(entry, entry.key());
        }
    }

    /**
     * Writes a page, and before a database's first its size, by which a loader sizes its tables.
     */
    public void write(Snapshot.Page page, Snapshot whole) throws IOException {
        if (!sized.get(page.database())) {
            sized.set(page.database());
            select(page.database());
            out.unsignedByte(RdbFormat.TABLE_SIZES);
            out.length(whole.keys(database));
            out.length(whole.expiring(database));
        }
        write(page);
    }

    public void finish() throws IOException {
        out.unsignedByte(RdbFormat.END);
        out.finish();
    }

    static void writeLibraries(RdbOutput out, List<Bytes> sources) throws IOException {
        for (Bytes source : sources) {
            out.unsignedByte(RdbFormat.LIBRARY);
            out.string(source);
        }
    }

    private void select(int next) throws IOException {
        if (database != next) {
            database = next;
            out.unsignedByte(RdbFormat.SELECT);
            out.length(database);
        }
    }
}
