package dev.olivine.server.config.file;

import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.SystemDisk;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.EnumSet;
import java.util.Set;

/** A file that is the operator's, and may hold passwords, but that the server also writes. */
public final class OperatorFile {
    private OperatorFile() {}

    /**
     * Replaces it in one step. It keeps its permissions, and its owners as far as this process may
     * give files away. A link to it stays a link. A new file is private.
     *
     * @param addsPasswords takes away the permissions of everybody outside its owner and group
     */
    public static void replace(Path named, byte[] content, boolean addsPasswords)
            throws IOException {
        boolean exists = Files.exists(named);
        Path file = exists ? named.toRealPath() : named;
        AtomicFile.write(
                new SystemDisk(),
                file,
                out -> {
                    var next =
                            Files.getFileAttributeView(
                                    AtomicFile.temporary(file), PosixFileAttributeView.class);
                    next.setPermissions(PosixFilePermissions.fromString("rw-------"));
                    if (exists) {
                        imitate(
                                Files.readAttributes(file, PosixFileAttributes.class),
                                next,
                                addsPasswords);
                    }
                    out.write(content);
                });
    }

    private static void imitate(
            PosixFileAttributes old, PosixFileAttributeView next, boolean addsPasswords)
            throws IOException {
        Set<PosixFilePermission> permissions = EnumSet.noneOf(PosixFilePermission.class);
        permissions.addAll(old.permissions());
        if (addsPasswords) {
            permissions.removeAll(PosixFilePermissions.fromString("------rwx"));
        }
        try {
            next.setGroup(old.group());
        } catch (FileSystemException notInThatGroup) {
            // These were not meant for the process's own group.
            permissions.removeAll(PosixFilePermissions.fromString("---rwx---"));
        }
        next.setPermissions(permissions);
        try {
            next.setOwner(old.owner());
        } catch (FileSystemException notRoot) {
            // The file becomes the process's own, which could read and replace it anyway.
        }
    }
}
