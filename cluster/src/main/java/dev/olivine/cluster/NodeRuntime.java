package dev.olivine.cluster;

import dev.olivine.cluster.bus.BusFrame;
import dev.olivine.cluster.bus.ChangeSignal;
import dev.olivine.cluster.bus.NodeThreads;
import dev.olivine.cluster.gossip.Gossip;
import dev.olivine.cluster.gossip.NodeStatus;
import dev.olivine.cluster.gossip.Topology;
import dev.olivine.cluster.group.Compactor;
import dev.olivine.cluster.group.GroupLoader;
import dev.olivine.cluster.group.GroupSaver;
import dev.olivine.cluster.group.SlotGroup;
import dev.olivine.cluster.group.SlotGroups;
import dev.olivine.cluster.node.LatestPlan;
import dev.olivine.cluster.node.LockedNodeDirectory;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.raft.ClusterTimeouts;
import dev.olivine.cluster.raft.RaftReplica;
import dev.olivine.cluster.registry.ClusterJoin;
import dev.olivine.cluster.registry.PlanRegistry;
import dev.olivine.cluster.registry.PlanUpdater;
import dev.olivine.cluster.serve.ClusterEviction;
import dev.olivine.cluster.serve.ClusterFunctions;
import dev.olivine.cluster.serve.NodeCommands;
import dev.olivine.cluster.serve.PublishRelay;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.server.ClusterNode;
import dev.olivine.server.Environment;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.memory.HeapPlan;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * A running node: it connects the parts, answers the bus, and runs the maintenance thread, which
 * logs call {@code olivine-maintenance}.
 *
 * <p>That thread wakes ten times a second and at every {@link ChangeSignal}. It publishes this
 * node's status, joins the cluster if need be, opens the replicas that the plan assigns, and has
 * the {@link ReplicaMonitor} check each. Only it uses the fields that are neither final nor
 * volatile.
 */
final class NodeRuntime implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(NodeRuntime.class);

    /** The parts that exist before the server does. */
    record StartupParts(
            Environment environment,
            LockedNodeDirectory nodeDirectory,
            LatestPlan latestPlan,
            Topology topology,
            SlotGroups groups,
            Compactor compactor,
            ChangeSignal changes) {}

    private final LatestPlan latestPlan;
    private final Topology topology;
    private final SlotGroups groups;
    private final ChangeSignal changes;
    private final ClusterNode.Host host;
    private final RaftReplica.LocalNode localNode;
    private final RaftReplicas replicas;
    private final Gossip gossip;
    private final PlanUpdater planUpdater;
    private final ClusterJoin clusterJoin;
    private final GroupRebalancer rebalancer;
    private final ReplicaMonitor monitor;
    private final PublishRelay relay;
    private final ClusterEviction eviction;
    private final ClusterFunctions functions;
    private final Compactor compactor;
    private final String foundingSettings;
    private final CompletableFuture<Boolean> left = new CompletableFuture<>();
    private volatile boolean leaving;
    private volatile boolean closed;
    private Object announced = "";
    private boolean allLed;

    NodeRuntime(StartupParts parts, RaftReplica.LocalNode localNode, ClusterNode.Host host) {
        this.latestPlan = parts.latestPlan();
        this.topology = parts.topology();
        this.groups = parts.groups();
        this.changes = parts.changes();
        this.host = host;
        this.localNode = localNode;
        Engine engine = host.engine();
        Disk disk = parts.nodeDirectory().disk();
        foundingSettings = ClusterJoin.foundingSettings(latestPlan);
        replicas =
                new RaftReplicas(
                        parts.nodeDirectory(),
                        localNode,
                        groups,
                        number ->
                                number == ClusterPlan.REGISTRY
                                        ? new PlanRegistry(disk, engine.abort(), this::adopt)
                                        : new SlotGroup(
                                                number,
                                                host,
                                                disk,
                                                groups.positions(),
                                                localNode.timeouts(),
                                                changes::raise));
        gossip = new Gossip(latestPlan, topology, localNode, this::status, host);
        planUpdater = new PlanUpdater(latestPlan, topology, gossip, localNode, replicas::registry);
        clusterJoin =
                new ClusterJoin(
                        latestPlan,
                        topology,
                        planUpdater,
                        localNode.timeouts(),
                        parts.environment().random());
        rebalancer = new GroupRebalancer(topology, localNode.timeouts(), engine.abort());
        monitor = new ReplicaMonitor(topology, replicas, rebalancer);
        relay = new PublishRelay(topology, groups, localNode, host.channels(), engine.abort());
        eviction =
                new ClusterEviction(
                        topology, groups, localNode, engine, parts.environment().random());
        engine.evictor().use(eviction);
        functions = new ClusterFunctions(topology, planUpdater, engine);
        compactor = parts.compactor();
        NodeCommands commands = new NodeCommands(host.table(), host.engine());
        commands.store(groups, compactor);
        commands.share(relay, functions);
    }

    /** Loads the groups, and begins to talk to the other nodes. */
    void start() throws IOException {
        ClusterPlan plan = latestPlan.plan();
        if (plan != null) {
            replicas.reopen(plan);
            functions.followPlan();
        }
        compactor.start(
                new GroupSaver(groups, gossip::askLeader, localNode.timeouts()),
                new GroupLoader(groups, group -> topology.leaderReportOf(group) != null, host),
                host.engine().keyspace());
        topology.report(latestPlan.self().address(), status());
        localNode.bus().serve(this::answer);
        var _ = NodeThreads.start("maintenance", this::run, host.engine().abort());
    }

    void leave() {
        leaving = true;
        changes.raise();
        left.completeOnTimeout(
                        false, localNode.timeouts().stall().toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    @Override
    public void close() throws IOException {
        closed = true;
        gossip.close();
        relay.close();
        compactor.close();
        localNode.bus().close();
        replicas.close();
    }

    private byte[] answer(BusFrame call) throws IOException {
        return switch (call.type()) {
            case STATUS -> gossip.answer(call.body());
            case PROPOSE -> planUpdater.answer(call.body());
            case EVICT -> eviction.answer(call.body());
            case PUBLISH -> relay.answer(call.body());
            default -> replicas.answer(call);
        };
    }

    private NodeStatus status() {
        ClusterPlan plan = latestPlan.plan();
        HeapPlan heap = host.heap();
        boolean lowOnMemory =
                host.engine().keyspace().usedBytes() > (heap.dataBytes() + heap.ceilingBytes()) / 2;
        return new NodeStatus(
                latestPlan.self(),
                plan == null ? "" : plan.cluster(),
                functions.adoptedVersion(),
                foundingSettings,
                replicas.statuses(),
                lowOnMemory,
                leaving);
    }

    private void adopt(ClusterPlan plan) {
        try {
            latestPlan.adopt(plan);
        } catch (IOException e) {
            host.quit().accept(e);
        }
    }

    private void run() {
        try {
            while (!closed) {
                CountDownLatch change = changes.next();
                maintain();
                ChangeSignal.await(change, ClusterTimeouts.TICK);
            }
        } catch (IOException e) {
            if (!closed) {
                host.quit().accept(e);
            }
        } finally {
            left.complete(false);
        }
    }

    private void maintain() throws IOException {
        gossip.followPlan();
        functions.followPlan();
        report();
        ClusterPlan plan = latestPlan.plan();
        if (plan != null) {
            noteLeaders(plan);
        }
        if (leaving) {
            if (!left.isDone()) {
                rebalancer.handOverAll(replicas.all());
                report();
                left.complete(true);
            }
        } else if (plan == null || !plan.includes(latestPlan.self())) {
            clusterJoin.step();
        } else {
            replicas.openAssigned(plan);
            for (RaftReplica replica : replicas.all()) {
                monitor.check(plan, replica);
            }
        }
    }

    private void report() {
        NodeStatus status = status();
        topology.report(latestPlan.self().address(), status);
        // A change of the indexes is not announced, because every write changes them.
        Object news =
                List.of(
                        status.version(),
                        status.lowOnMemory(),
                        status.leaving(),
                        status.replicas().values().stream()
                                .map(
                                        replica ->
                                                List.of(
                                                        replica.role(),
                                                        replica.term(),
                                                        replica.voters()))
                                .toList());
        if (!news.equals(announced)) {
            announced = news;
            gossip.announce();
        }
    }

    private void noteLeaders(ClusterPlan plan) {
        boolean all = true;
        for (int group = 0; group < plan.groups(); group++) {
            if (topology.leaderReportOf(group) == null) {
                all &= allLed && !topology.isInOutage(group);
            } else {
                topology.noteLed(group);
            }
        }
        if (all != allLed) {
            allLed = all;
            LOG.info(
                    all
                            ? ClusterNode.SERVING
                            : "Some slots have no leader that this node can reach");
        }
    }
}
