package dev.olivine.persistence.disk;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Objects;

/** Writes a file so that a crash leaves either all of it or what was there before. */
public final class AtomicFile {
    private static final String TEMPORARY_PREFIX = "temp-";

    /** Produces a file's bytes. */
    public interface FileContent {
        void writeTo(OutputStream out) throws IOException;
    }

    /** Work to do once a file is whole and synced, before it takes the place of the old one. */
    public interface BeforeRename {
        BeforeRename NOTHING = _ -> {};

        void run(Path temporary) throws IOException;
    }

    private AtomicFile() {}

    /** Writes under a temporary name, syncs, renames, and syncs the directory. */
    public static void write(Disk disk, Path file, FileContent content) throws IOException {
        write(disk, file, content, BeforeRename.NOTHING);
    }

    public static void write(Disk disk, Path file, FileContent content, BeforeRename lastStep)
            throws IOException {
        replace(
                disk,
                file,
                temporary -> {
                    try (FileOutput out = new FileOutput(disk.create(temporary))) {
                        content.writeTo(out);
                        out.sync();
                    }
                    lastStep.run(temporary);
                });
    }

    /** As {@link #write}, for a step that itself makes a synced file of the temporary name. */
    public static void replace(Disk disk, Path file, BeforeRename maker) throws IOException {
        Path temporary = temporary(file);
        try {
            maker.run(temporary);
            disk.rename(temporary, file);
        } catch (IOException e) {
            try {
                disk.delete(temporary);
            } catch (IOException alsoFailed) {
                e.addSuppressed(alsoFailed);
            }
            throw e;
        }
        disk.syncDirectory(Objects.requireNonNull(file.getParent()));
    }

    /**
     * Returns the name that a file has while it is being written, which a crash may leave behind.
     */
    public static Path temporary(Path file) {
        return file.resolveSibling(TEMPORARY_PREFIX + file.getFileName());
    }

    /** Returns whether a name is the temporary one of a file whose own name has this prefix. */
    public static boolean isTemporary(String name, String prefix) {
        return name.startsWith(TEMPORARY_PREFIX + prefix);
    }
}
