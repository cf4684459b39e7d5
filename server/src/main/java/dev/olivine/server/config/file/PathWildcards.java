package dev.olivine.server.config.file;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.PatternSyntaxException;

/** Expands {@code *}, {@code ?} and {@code [...]} in any part of a path, as a shell does. */
final class PathWildcards {
    private PathWildcards() {}

    static boolean occurIn(Path path) {
        return path.toString().chars().anyMatch(c -> c == '*' || c == '?' || c == '[');
    }

    /** The paths that match, sorted. Wildcards in the base are ordinary characters. */
    static List<Path> expand(Path base, Path pattern, int maxMatches) throws IOException {
        Path root = pattern.getRoot();
        List<Path> matches = List.of(root == null ? base : root);
        for (Path part : pattern) {
            List<Path> next = new ArrayList<>();
            for (Path parent : matches) {
                if (!occurIn(part)) {
                    next.add(parent.resolve(part));
                } else if (isPresent(parent) && !Files.isRegularFile(parent)) {
                    addMatches(parent, part.toString(), next, maxMatches);
                }
            }
            matches = next;
        }
        return matches.stream().filter(PathWildcards::isPresent).sorted().toList();
    }

    /**
     * Treats an inaccessible path as present, so that reading it fails instead of being skipped
     * silently.
     */
    private static boolean isPresent(Path path) {
        Path parent = path.getParent();
        return !Files.notExists(path) && (parent == null || !Files.isRegularFile(parent));
    }

    private static void addMatches(Path directory, String glob, List<Path> matches, int maxMatches)
            throws IOException {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory, glob)) {
            for (Path entry : entries) {
                // Editors keep hidden copies beside the files that they have open.
                if (glob.startsWith(".") || !String.valueOf(entry.getFileName()).startsWith(".")) {
                    matches.add(entry);
                }
                if (matches.size() > maxMatches) {
                    throw new IOException("more than " + maxMatches + " paths match");
                }
            }
        } catch (PatternSyntaxException | DirectoryIteratorException e) {
            throw new IOException(
                    e instanceof PatternSyntaxException bad ? bad.getDescription() : e.getMessage(),
                    e);
        }
    }
}
