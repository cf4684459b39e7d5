package dev.olivine.persistence.loading;

import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.Disk;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.Path;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The files that a server has moved out of its way and never touches again: those that it has
 * imported, and those that it did not load. Deleting them is left to the operator.
 */
public final class SetAsideFiles {
    public static final String IMPORTED = "imported";
    public static final String SUPERSEDED = "superseded";

    private static final Logger LOG = LoggerFactory.getLogger(SetAsideFiles.class);

    private final Disk disk;
    private final DirectoryLayout layout;

    public SetAsideFiles(Disk disk, DirectoryLayout layout) {
        this.disk = disk;
        this.layout = layout;
    }

    /** Returns a free name beside a file or directory, for when it is set aside. */
    Path nameFor(Path path, String reason) throws IOException {
        return disk.unusedName(Path.of(path + "." + reason));
    }

    /** Moves away a file whose data was not loaded. */
    public void supersede(Path file) throws IOException {
        noteSuperseded(file, move(file, SUPERSEDED));
    }

    /** Returns the file's new name. */
    public Path move(Path file, String reason) throws IOException {
        Path aside = nameFor(file, reason);
        disk.rename(file, aside);
        disk.syncDirectory(layout.directory());
        return aside;
    }

    public static void noteSuperseded(Path original, Path aside) {
        LOG.warn("{} is not the data that this server loaded. It is now {}", original, aside);
    }

    /** Reminds the operator of each such file, in a line. */
    public void announce(Consumer<String> report) throws IOException {
        String reason = "(" + IMPORTED + "|" + SUPERSEDED + ")\\+*";
        String beside =
                Stream.of(layout.dumpName(), layout.logDirectoryName(), layout.logPrefix())
                        .map(Pattern::quote)
                        .collect(Collectors.joining("|", "(", ")\\."));
        announce(layout.directory(), beside + reason, report);
        announce(layout.logDirectory(), reason, report);
    }

    private void announce(Path directory, String pattern, Consumer<String> report)
            throws IOException {
        for (String name : new TreeSet<>(disk.list(directory))) {
            if (name.matches(pattern)) {
                report.accept(
                        directory.resolve(name)
                                + " holds data that is no longer in use, and that no flush removes."
                                + " Delete it when you do not need it.");
            }
        }
    }
}
