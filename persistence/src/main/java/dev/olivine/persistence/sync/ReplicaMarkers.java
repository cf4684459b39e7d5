package dev.olivine.persistence.sync;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.FileThread;
import dev.olivine.persistence.lifecycle.DataDirectory;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The small files by which a replica's history outlasts a restart. Their I/O runs on a thread of
 * its own, so that a failover never waits for a rewrite or a full sync.
 *
 * <p>One says that replication has halted, so that the data lacks writes of its primary. It holds
 * that primary's address, and keeps a restart from passing the data off as whole. The other lists
 * the primaries that this server has taken over from.
 */
public final class ReplicaMarkers {
    private static final String HALTED = "olivine.replication-halted";
    private static final int MAX_BYTES = 1 << 20;

    private final Disk disk;
    private final DirectoryLayout layout;
    private final DataDirectory directory;
    private final FileThread thread;

    public ReplicaMarkers(
            Disk disk, DirectoryLayout layout, DataDirectory directory, FileThread thread) {
        this.disk = disk;
        this.layout = layout;
        this.directory = directory;
        this.thread = thread;
    }

    public Path haltFile() {
        return layout.directory().resolve(HALTED);
    }

    public void noteHalted(String primary) throws IOException {
        write(haltFile(), primary);
    }

    /** Returns the address of the primary behind which replication has halted, or null. */
    public @Nullable String haltedBehind() throws IOException {
        return read(haltFile()).map(String::strip).orElse(null);
    }

    public void clearHalted() throws IOException {
        thread.run(
                () -> {
                    disk.delete(haltFile());
                    disk.syncDirectory(layout.directory());
                });
    }

    public SortedSet<String> formerPrimaries() throws IOException {
        return read(layout.formerPrimaries())
                .orElse("")
                .lines()
                .map(String::strip)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    public void setFormerPrimaries(SortedSet<String> addresses) throws IOException {
        write(layout.formerPrimaries(), String.join("\n", addresses));
    }

    private Optional<String> read(Path file) throws IOException {
        return thread.call(
                () ->
                        disk.exists(file)
                                ? Optional.of(disk.peek(file, 0, MAX_BYTES))
                                : Optional.empty());
    }

    private void write(Path file, String text) throws IOException {
        thread.run(
                () -> {
                    directory.ensureLocked();
                    AtomicFile.write(disk, file, out -> out.write(text.getBytes(ISO_8859_1)));
                });
    }
}
