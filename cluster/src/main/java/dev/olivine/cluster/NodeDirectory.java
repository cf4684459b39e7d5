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
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.Endpoint;

import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.jspecify.annotations.Nullable;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SortedSet;
import java.util.function.Consumer;

/**
 * A node's directory as {@code olivine check} and {@code olivine restore} read it. One group at a
 * time is in memory, with all of its log, since the last entries may have been acknowledged.
 */
final class NodeDirectory implements ClusterNode.Directory {
    /** A line about a group, and whether all of the group could be read. */
    private record Finding(String line, boolean sound) {}

    private final Settings settings;
    private final Path directory;
    private final Disk disk;
    private final ClusterNode.Host host;
    private final Consumer<String> report;
    private final NodeFiles files;
    private final SortedSet<Integer> storedGroups;
    private ClusterPlan plan;

    NodeDirectory(Settings settings, Disk disk, ClusterNode.Host host, Consumer<String> report)
            throws IOException {
        this.settings = settings;
        this.directory = settings.get(SettingCatalog.PERSISTENCE.dir);
        this.disk = disk;
        this.host = host;
        this.report = report;
        this.files = new NodeFiles(disk, directory);
        NodeFiles.NodeIdentity identity = files.readIdentity();
        ClusterPlan stored = files.readPlan();
        if (identity == null || stored == null) {
            throw new DataException(
                    directory
                            + " belongs to a node that has not joined a cluster, or has lost "
                            + files.planFile()
                            + ". Use another node's dir.");
        }
        this.storedGroups = identity.storedGroups();
        this.plan = stored;
        report.accept(
                "Node %s, of a cluster of %d groups".formatted(identity.node(), plan.groups()));
    }

    @Override
    public boolean check(boolean repair) throws IOException {
        if (repair) {
            try (Closeable _ = files.lock()) {
                for (int group : storedGroups) {
                    replicaOf(group).recover(true).close();
                }
            }
        }
        List<Finding> findings = new ArrayList<>(List.of(readRegistry()));
        for (int group : storedGroups.headSet(ClusterPlan.REGISTRY)) {
            try (StoredGroup stored = new StoredGroup(group, host)) {
                findings.add(load(stored, group));
            }
        }
        boolean sound = report(findings);
        files.refuseOtherData(settings);
        report.accept(
                sound
                        ? "Result: a node starts on this directory."
                        : "Result: some files are unreadable. Replace the node, or restore from"
                                + " another node's dir.");
        return sound;
    }

    @Override
    public boolean restore(Path dump, long nowMillis) throws IOException {
        Path target = dump.resolveSibling("");
        if (!disk.list(target).isEmpty()) {
            throw new DataException(target + " is not empty. Name a new directory.");
        }
        disk.createDirectory(target);
        Path draft = AtomicFile.temporary(dump);
        List<Finding> findings = new ArrayList<>(List.of(readRegistry()));
        try {
            // The header names the dialect, and only the keys can tell which they need.
            List<Finding> groups = write(draft, RdbDialect.COMMON, nowMillis);
            groups = groups != null ? groups : write(draft, RdbDialect.VALKEY, nowMillis);
            groups = groups != null ? groups : write(draft, RdbDialect.REDIS_8_8, nowMillis);
            findings.addAll(Objects.requireNonNull(groups));
            disk.rename(draft, dump);
            disk.syncDirectory(target);
        } finally {
            disk.delete(draft);
        }
        boolean sound = report(findings);
        report.accept(
                sound
                        ? "%s holds all that %s has.".formatted(target, directory)
                        : "%s holds only what could be read of %s.".formatted(target, directory));
        return sound;
    }

    /** Writes every group to one dump. Returns null if the keys need another dialect. */
    private @Nullable List<Finding> write(Path file, RdbDialect dialect, long nowMillis)
            throws IOException {
        List<Finding> findings = new ArrayList<>();
        try (FileOutput out = new FileOutput(disk.create(file))) {
            RdbWriter rdb = new RdbWriter(out, dialect);
            SnapshotFile.begin(rdb, nowMillis);
            rdb.libraries(plan.libraries());
            for (int group : storedGroups.headSet(ClusterPlan.REGISTRY)) {
                try (StoredGroup stored = new StoredGroup(group, host)) {
                    findings.add(load(stored, group));
                    if (!stored.writeTo(rdb, dialect)) {
                        return null;
                    }
                }
            }
            rdb.finish();
            out.sync();
        }
        return findings;
    }

    /** Loads a group up to any damage in its log. One whose snapshot is damaged stays empty. */
    private Finding load(StoredGroup stored, int group) throws IOException {
        try {
            ReplicaDirectory replica = replicaOf(group);
            RaftLogScan scan = stored.load(disk, replica);
            return describe(
                    ClusterPlan.nameOf(group) + ": " + stored.keys() + " keys", scan, replica);
        } catch (DataException e) {
            stored.close();
            return new Finding(ClusterPlan.nameOf(group) + ": " + e.getMessage(), false);
        }
    }

    /** Reads the registry, whose log may hold a later plan than the node has had time to store. */
    private Finding readRegistry() throws IOException {
        if (!storedGroups.contains(ClusterPlan.REGISTRY)) {
            return new Finding(describeLibraries(), true);
        }
        try {
            ReplicaDirectory replica = replicaOf(ClusterPlan.REGISTRY);
            SingleFileSnapshotInfo snapshot = replica.snapshots().find();
            if (snapshot != null) {
                ClusterPlan saved = files.read(snapshot.getFile().getPath(), PlanText::read);
                plan = saved.version() > plan.version() ? saved : plan;
            }
            TermIndex start = snapshot == null ? TermIndex.INITIAL_VALUE : snapshot.getTermIndex();
            RaftLogScan scan = replica.scanLog(start, this::followPlan);
            return describe(describeLibraries(), scan, replica);
        } catch (DataException e) {
            return new Finding("registry: " + e.getMessage(), false);
        }
    }

    private void followPlan(LogEntryProto entry) throws IOException {
        if (entry.hasStateMachineLogEntry()) {
            ClusterPlan next =
                    PlanText.read(entry.getStateMachineLogEntry().getLogData().toByteArray());
            plan = next.version() == plan.version() + 1 ? next : plan;
        }
    }

    private String describeLibraries() {
        return "registry: " + plan.libraries().size() + " function libraries";
    }

    private static Finding describe(String contents, RaftLogScan scan, ReplicaDirectory replica)
            throws IOException {
        TermIndex last = scan.last();
        String line =
                "%s, up to entry %d of term %d"
                        .formatted(contents, last.getIndex(), last.getTerm());
        if (scan.describeCut() != null) {
            line += scan.isDamaged() ? ". check --repair cuts " : ". A start cuts ";
            line += scan.describeCut();
        }
        if (replica.mayLackEntries(last)) {
            line += ". This log was cut or copied, so another node's may have later entries";
        }
        return new Finding(line, !scan.isDamaged());
    }

    /** Reports every group of the cluster. Returns whether those on this node are sound. */
    private boolean report(List<Finding> findings) {
        findings.forEach(finding -> report.accept(finding.line()));
        for (int group = 0; group < plan.groups(); group++) {
            if (!storedGroups.contains(group)) {
                List<Endpoint> assignedNodes =
                        plan.assignedNodes(group).stream().map(ClusterMember::address).toList();
                report.accept(
                        "%s: not on this node, but on %s"
                                .formatted(
                                        ClusterPlan.nameOf(group),
                                        ClusterSettings.text(assignedNodes)));
            }
        }
        return findings.stream().allMatch(Finding::sound);
    }

    private ReplicaDirectory replicaOf(int group) throws IOException {
        ReplicaDirectory replica = ReplicaDirectory.findIn(disk, files.directoryOf(group));
        if (replica == null) {
            throw new DataException(files.directoryOf(group) + " is missing.");
        }
        return replica;
    }
}
