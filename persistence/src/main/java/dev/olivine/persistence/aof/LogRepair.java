package dev.olivine.persistence.aof;

import dev.olivine.persistence.disk.Disk;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Cuts a log off where it stops being good. Every file that it changes or drops is kept. */
public final class LogRepair {
    static final String SUFFIX = ".damaged";

    private LogRepair() {}

    /**
     * Returns whether the log needs a repair, and would after it still hold a state that the data
     * once had.
     */
    public static boolean isPossible(LogScan log) {
        int bad = log.firstBadPart();
        if (bad < 0) {
            return false;
        }
        LogFileScan part = log.parts().get(bad);
        return (part.damage() != null || log.losesTail(part)) && (bad > 0 || part.goodLength() > 0);
    }

    /**
     * Returns whether a crash has left a queue, or an increment that the manifest does not list.
     */
    public static boolean needsDraining(LogFiles files, LogScan log) throws IOException {
        return log.isResumable()
                && (files.disk.exists(files.queuePath())
                        || !log.manifest().equals(files.readManifest()));
    }

    /**
     * Appends the queue's frames to a log that is not damaged, deletes the queue and completes the
     * manifest, as a start would.
     */
    public static void drainQueue(LogFiles files, LogScan log) throws IOException {
        for (LogFileScan scan : log.parts().subList(1, log.parts().size())) {
            LogRecovery.cutTail(files.disk, scan);
        }
        if (!log.manifest().equals(files.readManifest())) {
            files.writeManifest(log.manifest()); // Another server would not follow the links.
        }
        LogRecovery.appendQueued(files.disk, log);
        files.newQueueFile().deleteLeftover();
    }

    /** Repairs, and returns where the originals are. After a crash it can be run again. */
    public static List<Path> run(LogFiles files, LogScan log) throws IOException {
        Disk disk = files.disk;
        int bad = log.firstBadPart();
        List<Path> originals = new ArrayList<>();
        if (log.queued().isEmpty() && disk.exists(files.queuePath())) {
            originals.add(files.newQueueFile().setAside()); // It must not follow the cut.
        }
        for (LogFileScan later : log.parts().subList(bad + 1, log.parts().size())) {
            if (disk.exists(later.file())) {
                originals.add(disk.unusedName(Path.of(later.file() + SUFFIX)));
                disk.rename(later.file(), originals.getLast());
            }
        }
        if (bad + 1 < log.parts().size()) {
            originals.add(LogRecovery.keepCopy(disk, files.manifestPath(), 0, SUFFIX));
            files.writeManifest(log.manifest().first(bad + 1));
        }
        LogFileScan part = log.parts().get(bad);
        if (disk.exists(part.file())) {
            originals.add(LogRecovery.keepCopy(disk, part.file(), 0, SUFFIX));
        }
        if (part.goodLength() == 0
                && log.isOurs()
                && (bad == 1 || log.parts().get(bad - 1).continued())) {
            files.createIncrement(log.manifest().increments().get(bad - 1)).close();
        } else {
            LogRecovery.cutTail(disk, part);
            disk.syncDirectory(Objects.requireNonNull(part.file().getParent()));
        }
        return originals;
    }
}
