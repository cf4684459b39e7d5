package dev.olivine.cluster.home;

import static dev.olivine.server.settings.Catalog.CLUSTER;

import dev.olivine.cluster.plan.Fields;
import dev.olivine.cluster.plan.Member;
import dev.olivine.cluster.plan.Plan;
import dev.olivine.cluster.plan.PlanText;
import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.server.Environment;
import dev.olivine.server.settings.Catalog;
import dev.olivine.server.settings.ClusterSettings;
import dev.olivine.server.settings.Endpoint;
import dev.olivine.server.settings.Setting;
import dev.olivine.server.settings.Settings;

import org.apache.ratis.util.function.CheckedFunction;
import org.jspecify.annotations.Nullable;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * A node's directory. Beside the groups' own directories it has two files: {@code node} says who
 * this is and which seats it has taken, and {@code plan} is the latest that it was a member of.
 */
public final class Home implements Closeable {
    private final Disk disk;
    private final Path root;
    private final Closeable lock;
    private final Member self;
    private final SortedSet<Integer> seats = new TreeSet<>();
    private final @Nullable Plan storedPlan;

    /** Locks the directory, and throws if it contradicts the settings. */
    public Home(Settings settings, Environment environment, Endpoint address) throws IOException {
        Path directory = settings.get(Catalog.DIR);
        disk = environment.disk();
        root = directory.resolve(ClusterSettings.DIRECTORY);
        disk.createDirectory(directory);
        lock = disk.lock(directory.resolve("olivine.lock"));
        Plan plan = disk.exists(planFile()) ? read(planFile(), PlanText::read) : null;
        if (disk.exists(nodeFile())) {
            Member stored = read(nodeFile(), this::parseNode);
            if (plan == null && !seats.isEmpty()) {
                throw lacks(planFile());
            } else if (plan != null) {
                check(plan, stored, address, settings);
            }
            self = new Member(stored.id(), address);
        } else if (plan != null) {
            throw lacks(nodeFile());
        } else {
            refuseOtherData(settings, directory);
            self = new Member(Member.newId(environment.random()), address);
        }
        storedPlan = plan;
        disk.createDirectory(root);
        writeNode();
    }

    public Member self() {
        return self;
    }

    public Disk disk() {
        return disk;
    }

    /** The plan as it was at the start. */
    public @Nullable Plan storedPlan() {
        return storedPlan;
    }

    public Path directoryOf(int group) {
        return root.resolve(Plan.nameOf(group));
    }

    /** The groups in which this node may have voted. */
    public synchronized Set<Integer> seats() {
        return Set.copyOf(seats);
    }

    public synchronized void noteSeat(int group, boolean taken) throws IOException {
        if (taken ? seats.add(group) : seats.remove(group)) {
            writeNode();
        }
    }

    public void store(Plan plan) throws IOException {
        AtomicFile.write(disk, planFile(), out -> out.write(PlanText.write(plan)));
    }

    /** The refusal for a directory that has lost part of what it held. */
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
    static void checkGroups(Plan plan, Settings settings) throws DataException {
        int groups = settings.get(CLUSTER.groups);
        if (groups != 0 && groups != plan.groups()) {
            throw new DataException(
                    "cluster-groups is %d, but the cluster was made with %d, and that cannot change."
                            .formatted(groups, plan.groups()));
        }
    }

    static DataException replaced(Plan plan) {
        return new DataException(
                "This node has been replaced, and the cluster is now "
                        + ClusterSettings.text(plan.addresses())
                        + ". To have it join again, empty its dir.");
    }

    private void check(Plan plan, Member stored, Endpoint address, Settings settings)
            throws DataException {
        if (!stored.address().equals(address)) {
            throw new DataException(
                    "%s belongs to the node %s, but by its settings this is %s."
                            .formatted(root, stored, address));
        } else if (!plan.includes(stored)) {
            throw replaced(plan);
        } else if (!plan.lists().contains(Plan.digest(settings.get(CLUSTER.nodes)))) {
            throw new DataException(
                    "cluster-nodes is not a list that this node's cluster has had. Its nodes are "
                            + ClusterSettings.text(plan.addresses())
                            + ".");
        }
        checkGroups(plan, settings);
    }

    private void refuseOtherData(Settings settings, Path directory) throws IOException {
        for (Setting<String> name : List.of(Catalog.APPENDDIRNAME, Catalog.DBFILENAME)) {
            if (disk.exists(directory.resolve(settings.get(name)))) {
                throw new DataException(
                        "%s holds a single server's %s, which a cluster would not load. Use an empty dir."
                                .formatted(directory, settings.get(name)));
            }
        }
        if (disk.list(root).stream().anyMatch(name -> !AtomicFile.isTemporary(name, ""))) {
            throw lacks(nodeFile());
        }
    }

    private Member parseNode(byte[] text) throws IOException {
        Fields fields = new Fields(text);
        fields.numbers("seats").forEach(group -> seats.add(group.intValue()));
        return fields.member("node");
    }

    private <T> T read(Path file, CheckedFunction<byte[], T, IOException> parser)
            throws IOException {
        try (InputStream in = disk.read(file, 0)) {
            return parser.apply(in.readAllBytes());
        } catch (IOException e) {
            throw new DataException("Cannot read " + file + ": " + e.getMessage());
        }
    }

    private void writeNode() throws IOException {
        byte[] text = new Fields().putMembers("node", List.of(self)).put("seats", seats).toBytes();
        AtomicFile.write(disk, nodeFile(), out -> out.write(text));
    }

    private Path nodeFile() {
        return root.resolve("node");
    }

    private Path planFile() {
        return root.resolve("plan");
    }
}
