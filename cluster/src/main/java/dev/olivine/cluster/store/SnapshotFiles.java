package dev.olivine.cluster.store;

import dev.olivine.persistence.disk.Disk;

import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A copy's latest snapshot. Only one rename of a synced file ever replaces it. */
public final class SnapshotFiles {
    private static final Pattern NAME = Pattern.compile("snapshot\\.(\\d{1,18})_(\\d{1,18})");
    private static final String UNCONFIRMED = ".unconfirmed";

    private final Disk disk;
    private final Path root;
    private final Path directory;
    private volatile @Nullable SingleFileSnapshotInfo latest;

    SnapshotFiles(Disk disk, Path root) {
        this.disk = disk;
        this.root = root;
        this.directory = root.resolve("sm");
    }

    public @Nullable SingleFileSnapshotInfo latest() {
        return latest;
    }

    /** Returns the last entry in the snapshot, or without one, the place before the first. */
    public TermIndex latestEntry() {
        SingleFileSnapshotInfo known = latest;
        return known == null ? TermIndex.INITIAL_VALUE : known.getTermIndex();
    }

    /** Returns where this node writes a snapshot before it is published. */
    public Path draftFile() {
        return root.resolve("snapshot.draft");
    }

    /** Returns where a leader's snapshot is written as it arrives. */
    public Path incomingFile() {
        return root.resolve("snapshot.incoming");
    }

    /** Returns a directory for Ratis to replace in the place of the snapshot's. */
    public Path scratchDirectory() {
        return root.resolve("sm-scratch");
    }

    /** Looks for the latest snapshot, and changes nothing. */
    public @Nullable SingleFileSnapshotInfo find() throws IOException {
        List<SingleFileSnapshotInfo> found = new ArrayList<>();
        for (Path place : places()) {
            for (String name : disk.list(place)) {
                Matcher numbers = NAME.matcher(name);
                if (numbers.matches()) {
                    found.add(
                            new SingleFileSnapshotInfo(
                                    new FileInfo(place.resolve(name), null),
                                    Long.parseLong(numbers.group(1)),
                                    Long.parseLong(numbers.group(2))));
                }
            }
        }
        return found.stream().max(Comparator.comparingLong(SnapshotInfo::getIndex)).orElse(null);
    }

    /** Makes a file that is whole and synced the latest snapshot, and deletes all before. */
    public synchronized void publish(Path file, TermIndex at) throws IOException {
        putInPlace(file, at);
        deleteIf(name -> name.endsWith(UNCONFIRMED));
    }

    /**
     * Keeps the draft for an operator. It holds entries that a majority may yet replace, so no
     * start loads it.
     */
    public synchronized void publishUnconfirmed(TermIndex at) throws IOException {
        String target = nameOf(at) + UNCONFIRMED;
        disk.rename(draftFile(), directory.resolve(target));
        disk.syncDirectory(directory);
        deleteIf(name -> !name.equals(target) && name.endsWith(UNCONFIRMED));
    }

    /** Deletes what a transfer has left. None may be under way. */
    public void deleteIncoming() throws IOException {
        disk.delete(incomingFile());
        FileUtils.deleteFully(scratchDirectory());
        FileUtils.deleteFully(root.resolve("tmp"));
    }

    /** Puts the latest snapshot in its place, and deletes all that a crash has left. */
    synchronized void recover() throws IOException {
        disk.createDirectory(directory);
        disk.syncDirectory(root);
        SingleFileSnapshotInfo found = find();
        if (found != null) {
            putInPlace(found.getFile().getPath(), found.getTermIndex());
        }
        for (Path place : places()) {
            if (!place.equals(directory)) {
                FileUtils.deleteFully(place);
            }
        }
        disk.delete(draftFile());
        deleteIncoming();
    }

    /** Ratis, when it installed snapshots itself, first moved the old directory to sm.tmpTIME. */
    private List<Path> places() throws IOException {
        return disk.list(root).stream()
                .filter(name -> name.equals("sm") || name.startsWith("sm.tmp"))
                .map(root::resolve)
                .toList();
    }

    private void putInPlace(Path file, TermIndex at) throws IOException {
        Path target = directory.resolve(nameOf(at));
        disk.rename(file, target);
        disk.syncDirectory(directory);
        latest =
                new SingleFileSnapshotInfo(new FileInfo(target, null), at.getTerm(), at.getIndex());
        deleteIf(name -> !name.equals(nameOf(at)) && !name.endsWith(UNCONFIRMED));
    }

    private void deleteIf(Predicate<String> unwanted) throws IOException {
        for (String name : disk.list(directory)) {
            if (unwanted.test(name)) {
                disk.delete(directory.resolve(name));
            }
        }
    }

    private static String nameOf(TermIndex at) {
        return "snapshot." + at.getTerm() + "_" + at.getIndex();
    }
}
