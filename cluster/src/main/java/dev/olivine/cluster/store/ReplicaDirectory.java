package dev.olivine.cluster.store;

import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;

import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.util.FileUtils;
import org.apache.ratis.util.function.CheckedConsumer;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;

/** The directory of one copy of a group. Ratis names it, and owns {@code current} in it. */
public final class ReplicaDirectory {
    /** This is longer than the granularity of a file system's modification times. */
    private static final long FILE_TIME_STEP_MILLIS = 20;

    final Disk disk;
    private final Path root;
    private final SnapshotFiles snapshots;

    /** The directory's modification time at its last sync. Only the log's writer uses it. */
    private long segmentsSyncedAsOf;

    public ReplicaDirectory(Disk disk, Path root) {
        this.disk = disk;
        this.root = root;
        this.snapshots = new SnapshotFiles(disk, root);
    }

    /** Returns the copy that is stored in a group's directory, or null if none is. */
    public static @Nullable ReplicaDirectory findIn(Disk disk, Path group) throws IOException {
        for (String name : disk.list(group)) {
            if (disk.exists(group.resolve(name, "current", "raft-meta"))) {
                return new ReplicaDirectory(disk, group.resolve(name));
            }
        }
        return null;
    }

    public SnapshotFiles snapshots() {
        return snapshots;
    }

    /**
     * Repairs what a crash has left, before Ratis opens the log.
     *
     * @param cutsDamage whether to cut off a log that no crash can explain, or else to throw
     */
    public SyncMark recover(boolean cutsDamage) throws IOException {
        snapshots.recover();
        RaftLogScan scan = scanLog(snapshots.latestEntry(), _ -> {});
        if (scan.isDamaged() && !cutsDamage) {
            throw new DataException(
                    scan.describeCut()
                            + ". If the disk is sound, run olivine check --repair on this node's"
                            + " dir, and it fetches the rest from the others. Otherwise replace the"
                            + " node.");
        }
        new RaftLogRecovery(this).repair(scan);
        return new SyncMark(this, scan.last());
    }

    /** Reads the entries that follow a snapshot's last, and changes nothing. */
    public RaftLogScan scanLog(
            TermIndex snapshot, CheckedConsumer<LogEntryProto, IOException> reader)
            throws IOException {
        return new RaftLogScan(disk, segments(), snapshot, reader);
    }

    /** Returns whether a log that ends with an entry may lack some that were acknowledged. */
    public boolean mayLackEntries(TermIndex last) throws IOException {
        return SyncMark.read(this).compareTo(last) > 0;
    }

    /** Ratis syncs the files of its log, vote and voters, but never their names. */
    public void syncNames() throws IOException {
        restrictNewFiles();
        disk.syncDirectory(segments());
    }

    /**
     * Calls {@link #syncNames} if a file was created, renamed or deleted since the last call. Only
     * the thread that writes the log may call it.
     */
    public void syncChangedNames() throws IOException {
        long changed = Files.getLastModifiedTime(segments()).toMillis();
        // An earlier time is a change too, because the clock may have been set back.
        if (changed != segmentsSyncedAsOf) {
            // A change in the same step of time as this sync would not show, and gets another.
            segmentsSyncedAsOf =
                    Math.min(changed, InstantSource.system().millis() - FILE_TIME_STEP_MILLIS);
            syncNames();
        }
    }

    /** Gives private modes to the files that Ratis may have made lately. */
    public void restrictNewFiles() throws IOException {
        for (String name : disk.list(segments())) {
            if (!RaftLogSegment.isClosedName(name)) {
                FileModes.restrict(disk, segments().resolve(name));
            }
        }
    }

    /** Stores the entry that names the voters, where Ratis looks for it at a start. */
    public void storeVoters(LogEntryProto entry) throws IOException {
        AtomicFile.write(disk, segments().resolve("raft-meta.conf"), entry::writeTo);
    }

    /** Deletes the ends of logs that starts have cut off and kept for an operator. */
    public void deleteCutTails() throws IOException {
        FileUtils.deleteFully(cutTails());
    }

    Path segments() {
        return root.resolve("current");
    }

    Path cutTails() {
        return root.resolve("cut");
    }

    Path markFile() {
        return root.resolve("synced");
    }

    Path originFile() {
        return root.resolve("origin");
    }

    @Override
    public String toString() {
        return root.toString();
    }
}
