package dev.olivine.persistence.lifecycle;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.loading.DumpStamp;
import dev.olivine.persistence.loading.KnownDumps;
import dev.olivine.persistence.loading.SetAsideFiles;
import dev.olivine.persistence.rdb.SnapshotFile;
import dev.olivine.storage.keyspace.Snapshot;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * The dump of a running server. It replaces only a dump that it has loaded or written, and while
 * the log is on it keeps {@link KnownDumps} true through a crash at any step.
 */
final class DumpFile {
    private static final Logger LOG = LoggerFactory.getLogger(DumpFile.class);

    private final Disk disk;
    private final DirectoryLayout layout;
    private final Snapshotter snapshotter;
    private final SetAsideFiles setAside;
    private final BooleanSupplier hasLog;

    /** The dump that may be replaced. After a change that failed, it is either of two. */
    private List<DumpStamp> known = List.of();

    DumpFile(
            Disk disk,
            DirectoryLayout layout,
            Snapshotter snapshotter,
            SetAsideFiles setAside,
            BooleanSupplier hasLog) {
        this.disk = disk;
        this.layout = layout;
        this.snapshotter = snapshotter;
        this.setAside = setAside;
        this.hasLog = hasLog;
    }

    /** Treats the dump that is there, if any, as this server's own, which a save may replace. */
    void adopt() throws IOException {
        DumpStamp found = DumpStamp.of(disk, layout.dump());
        known = found == null ? List.of() : List.of(found);
    }

    /** Records in the log's directory which dump is its own. */
    void record() throws IOException {
        KnownDumps.write(disk, layout, known);
    }

    void write(Snapshot snapshot) throws IOException {
        snapshotter.writeDump(
                snapshot,
                layout.dump(),
                temporary -> {
                    snapshotter.commitSave();
                    DumpStamp old = ownStamp();
                    if (old == null && disk.exists(layout.dump())) {
                        setAside.supersede(layout.dump());
                    }
                    setKnown(
                            Stream.of(old, DumpStamp.of(disk, temporary))
                                    .filter(Objects::nonNull)
                                    .toList());
                });
        setKnown(List.of(known.getLast()));
    }

    /** Whether the dump is this server's own, and may hold what was there at a time. */
    boolean mayHoldDataOf(long millis) throws IOException {
        return ownStamp() != null
                && (!SnapshotFile.isOurs(disk, layout.dump())
                        || SnapshotFile.savedMillis(disk, layout.dump()) <= millis);
    }

    void delete() throws IOException {
        disk.delete(layout.dump());
        disk.syncDirectory(layout.directory());
        setKnown(List.of());
    }

    /**
     * Sets the dump's time back by a second, as a server stops whose log has outgrown it. Otherwise
     * a backup of it that is put back with its time, as by {@code cp -a} or {@code rsync -a}, would
     * change nothing that the next start could see. If the dump has been moved away or replaced, it
     * is forgotten, for the same reason.
     */
    void markOutgrown() {
        try {
            DumpStamp now = ownStamp();
            if (now != null && known.contains(now)) {
                Instant earlier = now.modified().minusSeconds(1);
                setKnown(List.of(now, new DumpStamp(now.content(), earlier)));
                disk.setModified(layout.dump(), earlier);
                adopt();
                record();
            } else {
                setKnown(List.of());
            }
        } catch (IOException e) {
            LOG.warn("Cannot change the time of {}: {}", layout.dump(), DataException.describe(e));
        }
    }

    /** Returns null if there is no dump, or if somebody has put another in its place. */
    private @Nullable DumpStamp ownStamp() throws IOException {
        DumpStamp found = DumpStamp.of(disk, layout.dump());
        return found != null
                        && known.stream().anyMatch(own -> own.content().equals(found.content()))
                ? found
                : null;
    }

    private void setKnown(List<DumpStamp> stamps) throws IOException {
        known = stamps;
        if (hasLog.getAsBoolean()) {
            record();
        }
    }
}
