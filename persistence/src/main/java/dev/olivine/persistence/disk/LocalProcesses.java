package dev.olivine.persistence.disk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What Linux's {@code /proc} tells of other processes. It shows those of the same user, or all of
 * them to root, and none that are in another container. Other systems show none.
 */
final class LocalProcesses {
    private static final Path PROC = Path.of("/proc");
    private static final Set<String> PEER_PROGRAMS =
            Set.of("redis-server", "valkey-server", "keydb-server");

    private LocalProcesses() {}

    /**
     * Describes a Redis or Valkey server that keeps its files in a directory, or returns null. They
     * take no lock, but they always make their {@code dir} their working directory.
     */
    static @Nullable String peerWorkingIn(Path directory) {
        for (Path process : entries(PROC, "[0-9]*")) {
            try {
                // The name comes first: following a stranger's link could hang on a dead mount.
                String program = Files.readString(process.resolve("comm"), ISO_8859_1).strip();
                if (PEER_PROGRAMS.contains(program)
                        && Files.isSameFile(process.resolve("cwd"), directory)) {
                    return "%s (process %s)".formatted(program, process.getFileName());
                }
            } catch (IOException _) {
                // It has ended, or is another user's.
            }
        }
        return null;
    }

    static boolean hasOpen(String processId, Path realPath) {
        for (Path descriptor : entries(PROC.resolve(processId).resolve("fd"), "*")) {
            try {
                if (Files.readSymbolicLink(descriptor).equals(realPath)) {
                    return true;
                }
            } catch (IOException _) {
                // It has just been closed.
            }
        }
        return false;
    }

    /** Returns the matching entries of a directory, as far as they can be listed. */
    private static List<Path> entries(Path directory, String glob) {
        List<Path> entries = new ArrayList<>();
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(directory, glob)) {
            stream.forEach(entries::add);
        } catch (IOException | DirectoryIteratorException _) {
            // The process has ended or is another user's, or this is not Linux.
        }
        return entries;
    }
}
