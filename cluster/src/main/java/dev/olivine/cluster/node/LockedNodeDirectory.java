package dev.olivine.cluster.node;

import static dev.olivine.server.config.SettingCatalog.CLUSTER;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.plan.PlanText;
import dev.olivine.cluster.store.FileModes;
import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.server.Environment;
import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.Endpoint;

import org.jspecify.annotations.Nullable;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** The directory of a running node, which has locked it. */
public final class LockedNodeDirectory implements Closeable {
    private final Disk disk;
    private final NodeFiles files;
    private final Path root;
    private final Closeable lock;
    private final ClusterMember self;

    @GuardedBy("this")
    private final SortedSet<Integer> storedGroups = new TreeSet<>();

    private final @Nullable ClusterPlan storedPlan;

    /** Locks the directory, and throws if it contradicts the settings. */
    public LockedNodeDirectory(Settings settings, Environment environment, Endpoint address)
            throws IOException {
        Path directory = settings.get(SettingCatalog.PERSISTENCE.dir);
        disk = environment.disk();
        files = new NodeFiles(disk, directory);
        root = files.root();
        disk.createDirectory(directory);
        lock = files.lock();
        files.refuseOtherData(settings);
        ClusterPlan plan = files.readPlan();
        NodeFiles.NodeIdentity identity = files.readIdentity();
        if (identity != null) {
            ClusterMember stored = identity.node();
            storedGroups.addAll(identity.storedGroups());
            if (plan == null && !storedGroups.isEmpty()) {
                throw lacks(files.planFile());
            } else if (plan != null) {
                check(plan, stored, address, settings);
            }
            self = new ClusterMember(stored.id(), address);
        } else if (disk.list(root).stream().anyMatch(name -> !AtomicFile.isTemporary(name, ""))) {
            throw lacks(files.nodeFile());
        } else {
            self = new ClusterMember(ClusterMember.newId(environment.random()), address);
        }
        storedPlan = plan;
        disk.createDirectory(root);
        writeNode();
        FileModes.restrict(disk, root);
    }

    public ClusterMember self() {
        return self;
    }

    public Disk disk() {
        return disk;
    }

    /** Returns the plan as it was at the start. */
    public @Nullable ClusterPlan storedPlan() {
        return storedPlan;
    }

    public Path directoryOf(int group) {
        return files.directoryOf(group);
    }

    /** Returns the groups in which this node may have voted. */
    public synchronized Set<Integer> storedGroups() {
        return Set.copyOf(storedGroups);
    }

    public synchronized void recordGroup(int group, boolean stored) throws IOException {
        if (stored ? storedGroups.add(group) : storedGroups.remove(group)) {
            writeNode();
        }
    }

    public void store(ClusterPlan plan) throws IOException {
        AtomicFile.write(disk, files.planFile(), out -> out.write(PlanText.write(plan)));
    }

    /** Returns the error for a directory that has lost one of its files. */
    public DataException lacks(Path part) {
        return new DataException(
                part
                        + " is missing. A node that has forgotten some of its votes or writes could"
                        + " undo others' writes. Remove all of "
                        + root
                        + ", and it joins again as a new node.");
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    /** Throws if the setting asks for another number of groups than a plan has. */
    static void checkGroups(ClusterPlan plan, Settings settings) throws DataException {
        int groups = settings.get(CLUSTER.groups);
        if (groups != 0 && groups != plan.groups()) {
            throw new DataException(
                    "cluster-groups is %d, but the cluster was made with %d, and that cannot change."
                            .formatted(groups, plan.groups()));
        }
    }

    static DataException replaced(ClusterPlan plan) {
        return new DataException(
                "This node has been replaced, and the cluster is now "
                        + ClusterSettings.text(plan.addresses())
                        + ". To have it join again, empty its dir.");
    }

    private void check(ClusterPlan plan, ClusterMember stored, Endpoint address, Settings settings)
            throws DataException {
        if (!stored.address().equals(address)) {
            throw new DataException(
                    "%s belongs to the node %s, but by its settings this is %s."
                            .formatted(root, stored, address));
        } else if (!plan.includes(stored)) {
            throw replaced(plan);
        } else if (!plan.lists().contains(ClusterPlan.digest(settings.get(CLUSTER.nodes)))) {
            throw new DataException(
                    "cluster-nodes is not a list that this node's cluster has had. Its nodes are "
                            + ClusterSettings.text(plan.addresses())
                            + ".");
        }
        checkGroups(plan, settings);
    }

    private synchronized void writeNode() throws IOException {
        files.write(new NodeFiles.NodeIdentity(self, storedGroups));
    }
}
