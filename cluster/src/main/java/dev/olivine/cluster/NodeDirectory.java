package dev.olivine.cluster;

import dev.olivine.cluster.group.StoredGroup;
import dev.olivine.cluster.node.NodeFiles;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.plan.PlanText;
import dev.olivine.cluster.store.RaftLogScan;
import dev.olivine.cluster.store.ReplicaDirectory;
import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.FileOutput;
import dev.olivine.persistence.rdb.RdbDialect;
import dev.olivine.persistence.rdb.RdbWriter;
import dev.olivine.persistence.rdb.SnapshotFile;
import dev.olivine.server.ClusterNode;
import dev.olivine.server.config.ClusterSettings;

import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.function.Consumer;

/**
 * A node's directory as {@code olivine check} and {@code olivine restore} read it. One group at a
 * time is in memory, with all of its log, since the last entries may have been acknowledged.
 */
final class NodeDirectory implements ClusterNode.Directory {
    private final Path directory;
    private final Disk disk;
    private final ClusterNode.Host host;
    private final Consumer<String> report;
    private final NodeFiles files;
    private final SortedSet<Integer> seats;
    private final ClusterPlan plan;

    NodeDirectory(Path directory, Disk disk, ClusterNode.Host host, Consumer<String> report)
            throws IOException {
        this.directory = directory;
        this.disk = disk;
        this.host = host;
        this.report = report;
        this.files = new NodeFiles(disk, directory);
        NodeFiles.Identity identity = files.readIdentity();
        ClusterPlan stored = files.readPlan();
        if (identity == null || stored == null) {
            throw new DataException(
                    directory
                            + " belongs to a node that has not joined a cluster, or has lost "
                            + files.planFile()
                            + ". Use another node's dir.");
        }
        this.seats = identity.seats();
        this.plan = stored;
        report.accept(
                "Node %s, of a cluster of %d groups with %d function libraries"
                        .formatted(identity.node(), plan.groups(), plan.libraries().size()));
    }

    @Override
    public boolean check(boolean repair) throws IOException {
        if (repair) {
            try (Closeable _ = files.lock()) {
                for (int group : seats) {
                    replicaOf(group).recover(true).close();
                }
            }
        }
        boolean sound = true;
        for (int group : seats) {
            try (StoredGroup stored = new StoredGroup(group, host)) {
                report.accept(
                        group == ClusterPlan.REGISTRY ? checkRegistry() : load(stored, group));
            } catch (DataException e) {
                report.accept(ClusterPlan.nameOf(group) + ": " + e.getMessage());
                sound = false;
            }
        }
        reportAbsentGroups();
        report.accept(
                sound
                        ? "Result: a node starts on this directory."
                        : "Result: some files are unreadable. Replace the node, or restore from"
                                + " another node's dir.");
        return sound;
    }

    @Override
    public void restore(Path dump, long nowMillis) throws IOException {
        Path target = dump.resolveSibling("");
        if (!disk.list(target).isEmpty()) {
            throw new DataException(target + " is not empty. Name a new directory.");
        }
        disk.createDirectory(target);
        Path draft = AtomicFile.temporary(dump);
        try {
            // The header names the dialect, and only the keys can tell which they need.
            if (!write(draft, RdbDialect.COMMON, nowMillis)) {
                var _ = write(draft, RdbDialect.VALKEY, nowMillis);
            }
            disk.rename(draft, dump);
            disk.syncDirectory(target);
        } finally {
            disk.delete(draft);
        }
        reportAbsentGroups();
        report.accept("%s holds all that %s has.".formatted(target, directory));
    }

    /** Returns false if the keys need another dialect. */
    private boolean write(Path file, RdbDialect dialect, long nowMillis) throws IOException {
        List<String> lines = new ArrayList<>();
        try (FileOutput out = new FileOutput(disk.create(file))) {
            RdbWriter rdb = new RdbWriter(out, dialect);
            SnapshotFile.begin(rdb, nowMillis);
            rdb.libraries(plan.libraries());
            for (int group : seats.headSet(ClusterPlan.REGISTRY)) {
                try (StoredGroup stored = new StoredGroup(group, host)) {
                    lines.add(load(stored, group));
                    if (!stored.writeTo(rdb, dialect)) {
                        return false;
                    }
                }
            }
            rdb.finish();
            out.sync();
        }
        lines.forEach(report);
        return true;
    }

    /** Returns a line that describes the group. */
    private String load(StoredGroup stored, int group) throws IOException {
        ReplicaDirectory replica = replicaOf(group);
        String log = describe(stored.load(disk, replica), replica);
        return "%s: %d keys, %s".formatted(ClusterPlan.nameOf(group), stored.keys(), log);
    }

    private String checkRegistry() throws IOException {
        ReplicaDirectory replica = replicaOf(ClusterPlan.REGISTRY);
        SingleFileSnapshotInfo snapshot = replica.snapshots().find();
        if (snapshot != null) {
            var _ = files.read(snapshot.getFile().getPath(), PlanText::read);
        }
        TermIndex start = snapshot == null ? TermIndex.INITIAL_VALUE : snapshot.getTermIndex();
        return "registry: " + describe(replica.scanLog(start, _ -> {}), replica);
    }

    private static String describe(RaftLogScan scan, ReplicaDirectory replica) throws IOException {
        if (scan.isDamaged()) {
            throw new DataException(
                    scan.describeCut() + ". olivine check --repair cuts the log off there.");
        }
        return "up to entry %d of term %d".formatted(scan.last().getIndex(), scan.last().getTerm())
                + (scan.describeCut() == null ? "" : ". A start cuts " + scan.describeCut())
                + (replica.mayLackEntries(scan.last())
                        ? ". This log was cut or copied, so another node's may have later entries"
                        : "");
    }

    private ReplicaDirectory replicaOf(int group) throws IOException {
        ReplicaDirectory replica = ReplicaDirectory.findIn(disk, files.directoryOf(group));
        if (replica == null) {
            throw new DataException(files.directoryOf(group) + " is missing.");
        }
        return replica;
    }

    private void reportAbsentGroups() {
        for (int group = 0; group < plan.groups(); group++) {
            if (!seats.contains(group)) {
                report.accept(
                        "%s: not on this node, but on %s"
                                .formatted(
                                        ClusterPlan.nameOf(group),
                                        ClusterSettings.text(
                                                plan.keepers(group).stream()
                                                        .map(ClusterMember::address)
                                                        .toList())));
            }
        }
    }
}
