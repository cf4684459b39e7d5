package dev.olivine.persistence.loading;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.Disk;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The file in the log's directory that says which dump the log came from or wrote. It has a {@link
 * DumpStamp} on each line: none or one, and two while a save replaces the dump.
 *
 * <p>A backup that is put back may be the very bytes that the log wrote, so a dump is known only if
 * its time of modification matches too. But copying a whole directory changes that time as well. To
 * see when that has happened, this file is given the time of its own last line.
 *
 * @param stamps the lines
 * @param wasCopied whether the times of the directory's files have changed, and so prove nothing
 */
public record KnownDumps(List<DumpStamp> stamps, boolean wasCopied) {
    private static final int MAX_BYTES = 1024;

    /** Returns null if the log has no such file. */
    static @Nullable KnownDumps read(Disk disk, DirectoryLayout layout) throws IOException {
        Path file = layout.knownDumps();
        if (!disk.exists(file)) {
            return null;
        }
        List<DumpStamp> stamps =
                disk.peek(file, 0, MAX_BYTES)
                        .lines()
                        .flatMap(line -> Stream.ofNullable(DumpStamp.parse(line)))
                        .toList();
        return new KnownDumps(
                stamps,
                !stamps.isEmpty() && !disk.modified(file).equals(stamps.getLast().modified()));
    }

    /** Replaces the file durably, unless it says the same. */
    public static void write(Disk disk, DirectoryLayout layout, List<DumpStamp> stamps)
            throws IOException {
        if (new KnownDumps(stamps, false).equals(read(disk, layout))) {
            return;
        }
        disk.syncDirectory(layout.directory()); // Or a power cut could bring an earlier dump back.
        String text = stamps.stream().map(stamp -> stamp + "\n").collect(Collectors.joining());
        AtomicFile.write(
                disk,
                layout.knownDumps(),
                out -> out.write(text.getBytes(US_ASCII)),
                temporary -> {
                    if (!stamps.isEmpty()) {
                        disk.setModified(temporary, stamps.getLast().modified());
                    }
                });
    }

    boolean includes(DumpStamp dump) {
        return stamps.stream()
                .anyMatch(
                        known ->
                                wasCopied
                                        ? known.content().equals(dump.content())
                                        : known.equals(dump));
    }
}
