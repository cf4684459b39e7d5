package dev.olivine.cluster.store;

import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.DiskFile;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/**
 * Brings a log into a shape that Ratis can open and append to. What is cut off is kept aside. A
 * crash at any step leaves a log that the next start repairs in the same way.
 */
final class RaftLogRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(RaftLogRecovery.class);

    private final ReplicaDirectory directory;
    private final Disk disk;

    RaftLogRecovery(ReplicaDirectory directory) {
        this.directory = directory;
        this.disk = directory.disk;
    }

    void repair(RaftLogScan scan) throws IOException {
        RaftLogScan.Cut cut = scan.cut;
        if (cut != null) {
            if (mayHaveBeenSynced(cut) || !disk.exists(directory.markFile())) {
                SyncMark.forget(directory);
            }
            LOG.warn("Cutting {}. The rest is kept in {}", cut, directory.cutTails());
            cutOff(cut);
        }
        for (RaftLogSegment segment : scan.obsolete) {
            disk.delete(segment.file());
        }
        if (cut != null && !cut.segment().isOpen() && disk.exists(cut.segment().file())) {
            // The closed segment's name promises entries that it no longer has.
            disk.rename(cut.segment().file(), cut.segment().openFile());
        }
        // Ratis will acknowledge all that it finds, which a killed process may not have synced.
        for (RaftLogSegment segment : RaftLogSegment.listIn(disk, directory.segments())) {
            if (segment.isOpen()) {
                try (DiskFile file = disk.open(segment.file())) {
                    file.sync();
                }
            }
        }
        disk.syncDirectory(directory.segments());
    }

    /**
     * Returns whether the cut may remove synced entries. Only the end of the last segment is ever
     * unsynced.
     */
    private boolean mayHaveBeenSynced(RaftLogScan.Cut cut) throws IOException {
        boolean synced = cut.isDamage() || !cut.segment().isOpen();
        for (RaftLogSegment segment : cut.later()) {
            synced = synced || !segment.read(disk).entries().isEmpty();
        }
        return synced;
    }

    private void cutOff(RaftLogScan.Cut cut) throws IOException {
        disk.createDirectory(directory.cutTails());
        for (RaftLogSegment later : cut.later().reversed()) {
            keepAside(later, 0);
            disk.delete(later.file());
        }
        RaftLogSegment segment = cut.segment();
        keepAside(segment, cut.offset());
        disk.syncDirectory(directory.segments());
        if (cut.offset() == 0) {
            disk.delete(segment.file());
            return;
        }
        try (DiskFile file = disk.open(segment.file())) {
            file.truncate(cut.offset());
            file.sync();
        }
    }

    private void keepAside(RaftLogSegment segment, int offset) throws IOException {
        Path copy = directory.cutTails().resolve(segment.file().getFileName() + ".from-" + offset);
        try (InputStream in = disk.read(segment.file(), offset)) {
            AtomicFile.write(disk, disk.unusedName(copy), in::transferTo);
        }
    }
}
