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

/**
 * Writes files that an operator owns and that may hold passwords: the settings file and the
 * aclfile.
 */
public final class OperatorFile {
    private OperatorFile() {}

    /**
     * Replaces a file atomically. The file keeps its permissions, and its owner and group if this
     * process may set them. A symbolic link to it stays a link. A new file gets mode 600.
     *
     * @param addsPasswords whether to remove the permissions of everyone but the owner and the
     *     group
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
                        copyOwnerAndPermissions(
                                Files.readAttributes(file, PosixFileAttributes.class),
                                next,
                                addsPasswords);
                    }
                    out.write(content);
                });
    }

    private static void copyOwnerAndPermissions(
            PosixFileAttributes old, PosixFileAttributeView next, boolean addsPasswords)
            throws IOException {
        Set<PosixFilePermission> permissions = EnumSet.noneOf(PosixFilePermission.class);
        permissions.addAll(old.permissions());
        if (addsPasswords) {
            permissions.removeAll(PosixFilePermissions.fromString("------rwx"));
        }
        // Debian's unit for Redis kills a process that calls chown, even to change nothing.
        PosixFileAttributes created = next.readAttributes();
        try {
            if (!created.group().equals(old.group())) {
                next.setGroup(old.group());
            }
        } catch (FileSystemException notInThatGroup) {
            // The file now has this process's group, which must not inherit the old group's access.
            permissions.removeAll(PosixFilePermissions.fromString("---rwx---"));
        }
        next.setPermissions(permissions);
        try {
            if (!created.owner().equals(old.owner())) {
                next.setOwner(old.owner());
            }
        } catch (FileSystemException notRoot) {
            // This process stays the owner. It could already read and replace the file.
        }
    }
}
