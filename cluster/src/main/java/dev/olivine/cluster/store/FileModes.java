package dev.olivine.cluster.store;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/**
 * Keeps other users out of the files that Ratis makes with the process's umask. They lie in a
 * directory that is private already, so none is exposed before its mode is changed.
 */
public final class FileModes {
    private static final Logger LOG = LoggerFactory.getLogger(FileModes.class);

    private FileModes() {}

    /** Makes a file 0600, or a directory 0700 with all that is in it. */
    public static void restrict(Disk disk, Path path) throws IOException {
        boolean isDirectory = Files.isDirectory(path);
        try {
            Files.setPosixFilePermissions(
                    path, PosixFilePermissions.fromString(isDirectory ? "rwx------" : "rw-------"));
        } catch (FileSystemException e) {
            // Ratis has just renamed it, or the volume has fixed modes or another owner.
            LOG.debug("Cannot change the mode of {}: {}", path, DataException.describe(e));
        }
        if (isDirectory) {
            for (String name : disk.list(path)) {
                if (!Files.isSymbolicLink(path.resolve(name))) {
                    restrict(disk, path.resolve(name));
                }
            }
        }
    }
}
