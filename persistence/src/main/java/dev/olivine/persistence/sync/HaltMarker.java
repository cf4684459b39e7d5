package dev.olivine.persistence.sync;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.lifecycle.PersistenceExecutor;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The file that says that replication has halted, so that the data lacks writes of its primary. It
 * holds that primary's address, and keeps a restart from passing the data off as whole.
 */
public final class HaltMarker {
    private static final String NAME = "olivine.replication-halted";
    private static final int MAX_BYTES = 1024;

    private final Disk disk;
    private final Path directory;
    private final PersistenceExecutor executor;

    HaltMarker(Disk disk, Path directory, PersistenceExecutor executor) {
        this.disk = disk;
        this.directory = directory;
        this.executor = executor;
    }

    public Path file() {
        return directory.resolve(NAME);
    }

    /**
     * Writes the marker on the caller's thread, so that no rewrite can delay it. That must be a
     * platform thread.
     */
    public void write(String primary) throws IOException {
        AtomicFile.write(disk, file(), out -> out.write(primary.getBytes(UTF_8)));
    }

    /** Returns the primary's address, or null if there is no marker. */
    public @Nullable String read() throws IOException {
        AtomicReference<String> primary = new AtomicReference<>();
        executor.call(
                () -> {
                    if (disk.exists(file())) {
                        try (InputStream in = disk.read(file(), 0)) {
                            primary.set(new String(in.readNBytes(MAX_BYTES), UTF_8).strip());
                        }
                    }
                });
        return primary.get();
    }

    public void delete() throws IOException {
        executor.call(
                () -> {
                    disk.delete(file());
                    disk.syncDirectory(directory);
                });
    }
}
