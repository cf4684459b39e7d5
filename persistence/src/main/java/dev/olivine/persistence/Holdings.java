package dev.olivine.persistence;

import dev.olivine.persistence.aof.Loader;
import dev.olivine.persistence.aof.LogFiles;
import dev.olivine.persistence.aof.LogSurvey;
import dev.olivine.persistence.aof.PartScan;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.rdb.SnapshotFile;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.function.Consumer;

/**
 * What a data directory holds, and which of it a server loads. Nothing is changed.
 *
 * <p>A log that Olivine began is the truth, whatever {@code appendonly} says. A peer leaves its log
 * behind when that is switched off, so between a peer's log and a dump the setting decides, as it
 * does for the peer.
 *
 * @param dump null if there is none
 */
record Holdings(Disk disk, @Nullable LogSurvey log, @Nullable Path dump) {
    private static final Logger LOG = LoggerFactory.getLogger(Holdings.class);

    /** Takes the most that one command or string may take. */
    static Holdings of(Disk disk, Layout layout, LogFiles logFiles, long maxBytes)
            throws IOException {
        LogSurvey log = null;
        if (logFiles.isActive()) {
            log = LogSurvey.of(logFiles, maxBytes);
        } else if (disk.exists(layout.singleLog())) {
            log = LogSurvey.ofSingleFile(disk, layout.singleLog(), maxBytes);
        }
        return new Holdings(disk, log, disk.exists(layout.dump()) ? layout.dump() : null);
    }

    /** As {@link #of}, for a directory that must hold something. */
    static Holdings require(Disk disk, Layout layout, LogFiles logFiles, long maxBytes)
            throws IOException {
        Holdings found = of(disk, layout, logFiles, maxBytes);
        if (found.log == null && found.dump == null) {
            throw new DataException(
                    "%s holds no %s, %s or %s. If the files have other names, give --appenddirname, --appendfilename or --dbfilename."
                            .formatted(
                                    layout.directory(),
                                    layout.logDirectoryName(),
                                    layout.logPrefix(),
                                    layout.dumpName()));
        }
        return found;
    }

    /** The log, unless the dump is loaded instead. */
    @Nullable LogSurvey logToLoad(boolean appendOnly) {
        return log != null && (appendOnly || dump == null || log.isOurs()) ? log : null;
    }

    void load(Loader loader, boolean appendOnly, boolean allowTornTail) throws IOException {
        LogSurvey chosen = logToLoad(appendOnly);
        if (chosen != null) {
            if (chosen.isForeign()) {
                announce(chosen);
            }
            chosen.load(loader, allowTornTail);
        } else if (dump != null) {
            LOG.info("Loading {} ({} bytes)", dump, disk.size(dump));
            loader.loadSnapshot(dump, disk.size(dump));
        }
    }

    /** A peer that ran here with its log off has left the newer data in the dump. */
    void warnOfNewerDump(Consumer<String> warn) throws IOException {
        if (log == null || dump == null || !log.isOurs()) {
            return;
        }
        long savedMillis = SnapshotFile.peersMillis(disk, dump);
        if (savedMillis > log.writtenMillis(disk)) {
            warn.accept(
                    "Another server saved %s at %s, after Olivine last wrote to its log, but the log is what is loaded. If that server had appendonly no, the dump is the newer: see docs/migrating.md"
                            .formatted(dump, Instant.ofEpochMilli(savedMillis)));
        }
    }

    private void announce(LogSurvey foreign) {
        for (PartScan part : foreign.parts()) {
            LOG.info("Importing {} ({} bytes)", part.file(), part.size());
            if (part.damage() == null && part.isTorn()) {
                LOG.warn(
                        "{} ends in the middle of a write, as after a crash: the {} bytes from"
                                + " offset {} are left out",
                        part.file(),
                        part.size() - part.goodLength(),
                        part.goodLength());
            }
        }
        if (dump != null && !foreign.isOurs()) {
            LOG.warn(
                    "{} is not loaded, because there is a log and appendonly is yes. If the server"
                            + " that wrote them had appendonly no, the dump is the newer: see"
                            + " docs/migrating.md",
                    dump);
        }
    }
}
