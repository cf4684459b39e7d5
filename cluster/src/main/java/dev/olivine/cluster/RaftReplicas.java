package dev.olivine.cluster;

import dev.olivine.cluster.bus.BusFrame;
import dev.olivine.cluster.bus.CallRefusedException;
import dev.olivine.cluster.bus.NodeThreads;
import dev.olivine.cluster.gossip.NodeStatus;
import dev.olivine.cluster.group.SlotGroup;
import dev.olivine.cluster.group.SlotGroups;
import dev.olivine.cluster.node.LockedNodeDirectory;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.raft.RaftReplica;
import dev.olivine.cluster.raft.ReplicatedStateMachine;
import dev.olivine.cluster.registry.PlanRegistry;
import dev.olivine.cluster.store.FileModes;
import dev.olivine.cluster.store.ReplicaDirectory;
import dev.olivine.persistence.disk.DataException;

import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;

/**
 * The replicas on this node. After the start, only the maintenance thread opens and deletes them.
 */
final class RaftReplicas implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(RaftReplicas.class);

    private final LockedNodeDirectory nodeDirectory;
    private final RaftReplica.LocalNode localNode;
    private final SlotGroups groups;
    private final IntFunction<ReplicatedStateMachine> machines;
    private final SortedMap<Integer, RaftReplica> open = new ConcurrentSkipListMap<>();

    /** Creates an empty set. {@code machines} makes the state machine for a group's number. */
    RaftReplicas(
            LockedNodeDirectory nodeDirectory,
            RaftReplica.LocalNode localNode,
            SlotGroups groups,
            IntFunction<ReplicatedStateMachine> machines) {
        this.nodeDirectory = nodeDirectory;
        this.localNode = localNode;
        this.groups = groups;
        this.machines = machines;
    }

    Collection<RaftReplica> all() {
        return open.values();
    }

    @Nullable PlanRegistry registry() {
        RaftReplica replica = open.get(ClusterPlan.REGISTRY);
        return replica == null ? null : (PlanRegistry) replica.machine();
    }

    /**
     * Opens the replicas that the node had when it stopped, and deletes any that it was giving up.
     */
    void reopen(ClusterPlan plan) throws IOException {
        for (int group : plan.assignments().keySet()) {
            if (!nodeDirectory.storedGroups().contains(group)) {
                FileUtils.deleteFully(nodeDirectory.directoryOf(group));
            } else if (ReplicaDirectory.findIn(
                            nodeDirectory.disk(), nodeDirectory.directoryOf(group))
                    == null) {
                throw nodeDirectory.lacks(nodeDirectory.directoryOf(group));
            }
        }
        for (int group : new TreeSet<>(nodeDirectory.storedGroups())) {
            openReplica(plan, group);
        }
    }

    /** Opens the replicas that a plan assigns to this node and that it lacks. */
    void openAssigned(ClusterPlan plan) throws IOException {
        for (int group : plan.groupsOf(nodeDirectory.self())) {
            if (!open.containsKey(group)) {
                openReplica(plan, group);
            }
        }
    }

    /** Deletes a group that has left this node out for good. */
    void delete(RaftReplica replica) throws IOException {
        open.remove(replica.group());
        replica.close();
        if (replica.machine() instanceof SlotGroup group) {
            group.drop();
            groups.put(replica.group(), null);
        }
        nodeDirectory.recordGroup(replica.group(), false);
        FileUtils.deleteFully(nodeDirectory.directoryOf(replica.group()));
        LOG.info("Deleted {}, which has moved to other nodes", ClusterPlan.nameOf(replica.group()));
    }

    byte[] answer(BusFrame call) throws IOException {
        RaftReplica replica = open.get(call.group());
        if (replica == null) {
            throw new CallRefusedException(
                    "this node has no copy of " + ClusterPlan.nameOf(call.group()));
        }
        return replica.answer(call);
    }

    Map<Integer, NodeStatus.ReplicaStatus> statuses() {
        Map<Integer, NodeStatus.ReplicaStatus> statuses = new TreeMap<>();
        for (RaftReplica replica : all()) {
            long term = replica.term();
            boolean leads = replica.leadsIn(term);
            boolean current = replica.keepsUp();
            if (replica.machine() instanceof SlotGroup group) {
                leads &= group.leads();
                current &= group.isReadable();
            }
            statuses.put(
                    replica.group(),
                    new NodeStatus.ReplicaStatus(
                            leads
                                    ? NodeStatus.Role.LEADS
                                    : current
                                            ? NodeStatus.Role.FOLLOWS
                                            : NodeStatus.Role.CATCHES_UP,
                            term,
                            replica.appliedIndex(),
                            replica.lastEntry(),
                            leads ? replica.voters().members() : List.of()));
        }
        return statuses;
    }

    /** Closes the replicas in parallel, because Ratis takes up to a second over each. */
    @Override
    public void close() throws IOException {
        try (ExecutorService threads =
                Executors.newThreadPerTaskExecutor(NodeThreads.named("closing"))) {
            List<Future<RaftReplica>> closings =
                    all().stream()
                            .map(
                                    replica ->
                                            threads.submit(
                                                    () -> {
                                                        replica.close();
                                                        return replica;
                                                    }))
                            .toList();
            for (Future<RaftReplica> closing : closings) {
                var _ = closing.get();
            }
        } catch (ExecutionException | InterruptedException e) {
            throw new IOException("Cannot close a group: " + e.getMessage(), e);
        }
    }

    /**
     * Opens a replica. It neither makes nor answers a call until the file {@code node} lists it, so
     * the directory of an unlisted one holds no vote and can be deleted.
     */
    private void openReplica(ClusterPlan plan, int number) throws IOException {
        Path directory = nodeDirectory.directoryOf(number);
        ReplicatedStateMachine machine = machines.apply(number);
        try {
            nodeDirectory.disk().createDirectory(directory);
            RaftReplica replica = new RaftReplica(localNode, plan, number, directory, machine);
            replica.start();
            FileModes.restrict(nodeDirectory.disk(), directory);
            nodeDirectory.disk().syncDirectory(directory);
            nodeDirectory.recordGroup(number, true);
            replica.allowCalls();
            open.put(number, replica);
        } catch (IOException e) {
            throw new DataException("Cannot open " + directory + ": " + DataException.describe(e));
        }
        if (machine instanceof SlotGroup group) {
            groups.put(number, group);
        }
    }
}
