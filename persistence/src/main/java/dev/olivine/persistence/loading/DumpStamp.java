package dev.olivine.persistence.loading;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.disk.Disk;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.zip.CRC32C;

/**
 * A fingerprint that tells one dump from another without reading all of it.
 *
 * @param content its size, and a checksum of its two ends. Those hold the time of the save and the
 *     checksum of all the rest.
 */
public record DumpStamp(String content, Instant modified) {
    private static final int END_BYTES = 4096;

    /** Returns null if there is no such file. */
    public static @Nullable DumpStamp of(Disk disk, Path file) throws IOException {
        if (!disk.exists(file)) {
            return null;
        }
        long size = disk.size(file);
        CRC32C ends = new CRC32C();
        ends.update(disk.peek(file, 0, END_BYTES).getBytes(ISO_8859_1));
        ends.update(disk.peek(file, Math.max(size - END_BYTES, 0), END_BYTES).getBytes(ISO_8859_1));
        return new DumpStamp(size + ":" + Long.toHexString(ends.getValue()), disk.modified(file));
    }

    /** Returns null if the line is not one that {@link #toString} wrote. */
    static @Nullable DumpStamp parse(String line) {
        int space = line.indexOf(' ');
        try {
            return space < 0
                    ? null
                    : new DumpStamp(
                            line.substring(0, space), Instant.parse(line.substring(space).strip()));
        } catch (DateTimeException _) {
            return null;
        }
    }

    @Override
    public String toString() {
        return content + " " + modified;
    }
}
