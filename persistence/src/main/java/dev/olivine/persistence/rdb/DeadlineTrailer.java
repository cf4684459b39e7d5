package dev.olivine.persistence.rdb;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.FileOutput;
import dev.olivine.persistence.disk.ProgressInput;
import dev.olivine.protocol.Request;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.Snapshot;
import dev.olivine.storage.value.Entry;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/**
 * The commands that follow the RDB data in a log's base file, and give hash fields their deadlines.
 *
 * <p>The RDB version that both Redis and Valkey read cannot hold those deadlines. But both treat a
 * base file as an RDB preamble, and replay the commands that follow it. They skip the last line,
 * which holds the CRC32C of the commands.
 *
 * <p>The commands wait in a temporary file while the keys are written.
 */
public final class DeadlineTrailer implements Closeable {
    /**
     * The auxiliary field by which a base file says that a trailer follows, so that its loss is
     * noticed.
     */
    public static final String AUX_FIELD = "olivine-trailer";

    private static final int BUFFER_BYTES = 256 * 1024;
    private static final int LAST_LINE_BYTES = lastLine(0).length();
    private static final Bytes SELECT = Bytes.of("SELECT");

    private final Disk disk;
    private final Path spool;
    private final CheckedOutputStream out;
    private int database = -1;

    public DeadlineTrailer(Disk disk, Path base) throws IOException {
        this.disk = disk;
        this.spool = AtomicFile.temporary(Path.of(base + ".trailer"));
        this.out =
                new CheckedOutputStream(
                        new BufferedOutputStream(new FileOutput(disk.create(spool)), BUFFER_BYTES),
                        new CRC32C());
    }

    public void add(Snapshot.Page page) throws IOException {
        for (Entry entry : page.entries()) {
            if (FieldDeadlines.areIn(entry)) {
                if (database != page.database()) {
                    database = page.database();
                    write(SELECT, PackedElementReader.digits(database));
                }
                FieldDeadlines.asCommands(entry.key(), entry, this::write);
            }
        }
    }

    public void appendTo(OutputStream base) throws IOException {
        out.flush();
        try (InputStream in = disk.read(spool, 0)) {
            in.transferTo(base);
        }
        base.write(lastLine(out.getChecksum().getValue()).getBytes(US_ASCII));
    }

    @Override
    public void close() throws IOException {
        try (out) {
            disk.delete(spool);
        }
    }

    /** Throws unless a stretch of a file is a whole trailer. */
    static void verify(Disk disk, Path file, long from, long to) throws IOException {
        long lineAt = Math.max(to - LAST_LINE_BYTES, from);
        try (var commands =
                new CheckedInputStream(new ProgressInput(disk, file, from, lineAt), new CRC32C())) {
            commands.transferTo(OutputStream.nullOutputStream());
            if (!disk.peek(file, lineAt, LAST_LINE_BYTES)
                    .equals(lastLine(commands.getChecksum().getValue()))) {
                throw DataException.unreadable(
                        file, from, "the deadlines of fields that follow are damaged or cut short");
            }
        }
    }

    private void write(Bytes... words) throws IOException {
        Request command = Request.of(Arrays.stream(words).map(Bytes::toArray).toList());
        out.write(command.data(), command.start(), command.size());
    }

    private static String lastLine(long checksum) {
        return "#END:%08x\r\n".formatted(checksum);
    }
}
