package dev.olivine.cluster.raft;

import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.DiskFile;

import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotRetentionPolicy;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A group's latest snapshot. Ratis syncs neither a snapshot that it receives nor any directory, so
 * that is done here.
 */
final class SnapshotFiles implements StateMachineStorage {
    private static final Pattern NAME = Pattern.compile("snapshot\\.(\\d{1,18})_(\\d{1,18})");

    private final Disk disk;
    private Path directory = Path.of("");
    private Path incoming = Path.of("");
    private volatile @Nullable SingleFileSnapshotInfo latest;

    SnapshotFiles(Disk disk) {
        this.disk = disk;
    }

    @Override
    public void init(RaftStorage storage) throws IOException {
        directory = storage.getStorageDir().getStateMachineDir().toPath();
        incoming = storage.getStorageDir().getTmpDir().toPath();
        FileUtils.deleteFully(incoming);
        rescan();
    }

    @Override
    public @Nullable SingleFileSnapshotInfo getLatestSnapshot() {
        return latest;
    }

    @Override
    public void format() {}

    @Override
    public void cleanupOldSnapshots(SnapshotRetentionPolicy unused) {}

    /** Makes a file that is whole and synced the latest snapshot, and deletes the one before. */
    synchronized void publish(Path file, TermIndex at) throws IOException {
        disk.rename(file, directory.resolve("snapshot." + at.getTerm() + "_" + at.getIndex()));
        rescan();
    }

    /** Finds the latest snapshot, makes sure of its name, and deletes all else. */
    synchronized void rescan() throws IOException {
        disk.syncDirectory(directory);
        disk.syncDirectory(directory.resolveSibling(""));
        Set<String> names = disk.list(directory);
        Optional<Matcher> newest =
                names.stream()
                        .map(NAME::matcher)
                        .filter(Matcher::matches)
                        .max(Comparator.comparingLong(name -> Long.parseLong(name.group(2))));
        if (newest.isPresent()) {
            Matcher name = newest.get();
            latest =
                    new SingleFileSnapshotInfo(
                            new FileInfo(directory.resolve(name.group()), null),
                            Long.parseLong(name.group(1)),
                            Long.parseLong(name.group(2)));
            for (String other : names) {
                if (!other.equals(name.group())) {
                    disk.delete(directory.resolve(other));
                }
            }
        }
    }

    /** Syncs a snapshot that has arrived whole, before Ratis drops the log that it replaces. */
    void syncIncoming() throws IOException {
        for (String transfer : disk.list(incoming)) {
            for (String name : disk.list(incoming.resolve(transfer))) {
                try (DiskFile file = disk.open(incoming.resolve(transfer).resolve(name))) {
                    file.sync();
                }
            }
        }
    }

    /** Deletes what transfers that broke off have left. None may be under way. */
    void discardIncoming() throws IOException {
        FileUtils.deleteFully(incoming);
    }
}
