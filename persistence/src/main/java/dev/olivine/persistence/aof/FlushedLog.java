package dev.olivine.persistence.aof;

import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.UnreadableException;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The files of a log that holds a FLUSHALL or FLUSHDB, which outlive the automatic rewrite that
 * replaced them so that the flush can still be undone. A manifest of their own lists them, and its
 * name ends in the time of that rewrite. There is at most one such log.
 */
record FlushedLog(String name, Manifest manifest, long replacedMillis) {
    static final String MARK = ".flushed-";

    private static final Logger LOG = LoggerFactory.getLogger(FlushedLog.class);

    static FlushedLog write(LogFiles files, Manifest manifest, long nowMillis) throws IOException {
        Path file = Path.of(files.manifestPath() + MARK + nowMillis);
        AtomicFile.write(files.disk, file, out -> out.write(manifest.toBytes()));
        return new FlushedLog(file.getFileName().toString(), manifest, nowMillis);
    }

    /** Returns the latest such log, or null. */
    static @Nullable FlushedLog find(LogFiles files) throws IOException {
        String prefix = files.manifestPath().getFileName() + MARK;
        long latest =
                files.names().stream()
                        .filter(name -> name.matches(Pattern.quote(prefix) + "(0|[1-9]\\d{0,17})"))
                        .mapToLong(name -> Long.parseLong(name.substring(prefix.length())))
                        .max()
                        .orElse(-1);
        try {
            return latest < 0
                    ? null
                    : new FlushedLog(prefix + latest, files.readManifest(prefix + latest), latest);
        } catch (UnreadableException e) {
            LOG.warn(
                    "{}{} is damaged, so its flush cannot be undone: {}",
                    prefix,
                    latest,
                    e.reason());
            return null;
        }
    }

    /**
     * Whether it is a log apart from the current one. If a flush came before the log began, it
     * lists that log's own files, which an import or a peer's rewrite may since have taken away.
     */
    boolean hasOwnFiles(LogFiles files) throws IOException {
        Set<String> present = files.names();
        return manifest.names().anyMatch(present::contains)
                && !(files.isActive()
                        && files.readManifest().names().anyMatch(manifest.baseName()::equals));
    }

    /** Deletes its files, but for those that a failed rewrite has left in the current log. */
    void delete(LogFiles files, Manifest current) throws IOException {
        files.disk.delete(files.path(name));
        for (String part : manifest.names().toList()) {
            if (current.names().noneMatch(part::equals)) {
                files.disk.delete(files.path(part));
            }
        }
    }
}
