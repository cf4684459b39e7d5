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
import dev.olivine.cluster.plan.ClusterMember;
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

import org.apache.ratis.server.protocol.TermIndex;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A running node: its parts, and the thread that looks over them ten times a second. */
final class NodeRuntime implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(NodeRuntime.class);

    /** What a node has before it runs. */
    record Basis(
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
    private final RaftReplica.Site site;
    private final RaftReplicas replicas;
    private final Gossip gossip;
    private final PlanUpdater registrar;
    private final ClusterJoin joiner;
    private final GroupRebalancer rebalancer;
    private final PublishRelay relay;
    private final ClusterEviction eviction;
    private final ClusterFunctions functions;
    private final Compactor compactor;
    private final String terms;
    private final CompletableFuture<Boolean> left = new CompletableFuture<>();
    private volatile boolean leaving;
    private volatile boolean closed;
    private Object announced = "";
    private boolean allLed;

    NodeRuntime(Basis basis, RaftReplica.Site site, ClusterNode.Host host) {
        this.latestPlan = basis.latestPlan();
        this.topology = basis.topology();
        this.groups = basis.groups();
        this.changes = basis.changes();
        this.host = host;
        this.site = site;
        Engine engine = host.engine();
        Disk disk = basis.nodeDirectory().disk();
        terms = ClusterJoin.terms(latestPlan);
        replicas =
                new RaftReplicas(
                        basis.nodeDirectory(),
                        site,
                        groups,
                        number ->
                                number == ClusterPlan.REGISTRY
                                        ? new PlanRegistry(disk, engine.abort(), this::adopt)
                                        : new SlotGroup(
                                                number,
                                                host,
                                                disk,
                                                groups.positions(),
                                                site.timing(),
                                                changes::raise));
        gossip = new Gossip(latestPlan, topology, site, this::status, host);
        registrar = new PlanUpdater(latestPlan, topology, gossip, site, replicas::registry);
        joiner =
                new ClusterJoin(
                        latestPlan,
                        topology,
                        registrar,
                        site.timing(),
                        basis.environment().random());
        rebalancer = new GroupRebalancer(topology, site.timing(), engine.abort());
        relay = new PublishRelay(topology, groups, site, host.channels(), engine.abort());
        eviction =
                new ClusterEviction(topology, groups, site, engine, basis.environment().random());
        engine.evictor().use(eviction);
        functions = new ClusterFunctions(topology, registrar, engine);
        compactor = basis.compactor();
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
                new GroupSaver(groups, gossip::askLeader, site.timing()),
                new GroupLoader(groups, group -> topology.leadOf(group) != null, host),
                host.engine().keyspace());
        topology.report(latestPlan.self().address(), status());
        site.bus().serve(this::answer);
        var _ = NodeThreads.start("steward", this::run, host.engine().abort());
    }

    void leave() {
        leaving = true;
        changes.raise();
        left.completeOnTimeout(false, site.timing().stall().toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    @Override
    public void close() throws IOException {
        closed = true;
        gossip.close();
        relay.close();
        compactor.close();
        site.bus().close();
        replicas.close();
    }

    private byte[] answer(BusFrame call) throws IOException {
        return switch (call.topic()) {
            case STATUS -> gossip.answer(call.body());
            case PROPOSE -> registrar.answer(call.body());
            case EVICT -> eviction.answer(call.body());
            case PUBLISH -> relay.answer(call.body());
            default -> replicas.answer(call);
        };
    }

    private NodeStatus status() {
        ClusterPlan plan = latestPlan.plan();
        HeapPlan heap = host.heap();
        boolean crowded =
                host.engine().keyspace().usedBytes() > (heap.dataBytes() + heap.ceilingBytes()) / 2;
        return new NodeStatus(
                latestPlan.self(),
                plan == null ? "" : plan.cluster(),
                functions.adoptedVersion(),
                terms,
                replicas.holdings(),
                crowded,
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
                look();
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

    private void look() throws IOException {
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
            joiner.step();
        } else {
            replicas.takeAll(plan);
            for (RaftReplica replica : replicas.all()) {
                tend(plan, replica);
            }
        }
    }

    private void report() {
        NodeStatus status = status();
        topology.report(latestPlan.self().address(), status);
        // All but the indexes, which change with every write.
        Object news =
                List.of(
                        status.version(),
                        status.crowded(),
                        status.leaving(),
                        status.seats().values().stream()
                                .map(seat -> List.of(seat.standing(), seat.term(), seat.voters()))
                                .toList());
        if (!news.equals(announced)) {
            announced = news;
            gossip.announce();
        }
    }

    private void noteLeaders(ClusterPlan plan) {
        boolean all = true;
        for (int group = 0; group < plan.groups(); group++) {
            if (topology.leadOf(group) == null) {
                all &= allLed && !topology.isOut(group);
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

    private void tend(ClusterPlan plan, RaftReplica replica) throws IOException {
        Topology.Lead lead = topology.leadOf(replica.group());
        if (!plan.keepers(replica.group()).contains(latestPlan.self())) {
            if (lead != null && hasLeftOut(lead, plan)) {
                replicas.giveUp(replica);
                return;
            }
        } else if (!replica.isOpen()) {
            throw new IOException(
                    "Raft has closed "
                            + ClusterPlan.nameOf(replica.group())
                            + ", for the fault that is logged above");
        }
        if (lead != null) {
            replica.noteLeaderAt(lead.holding().index());
        }
        if (replica.guard().lacksEntries()) {
            limitLoss(plan, replica);
        }
        if (replica.machine() instanceof PlanRegistry registry) {
            registry.compactIfDue();
        } else if (replica.machine() instanceof SlotGroup group) {
            group.checkTerm();
            group.setCrowded(
                    plan.keepers(replica.group()).stream()
                            .filter(node -> !node.equals(latestPlan.self()))
                            .map(topology::statusOf)
                            .anyMatch(status -> status != null && status.crowded()));
            if (lead != null) {
                group.noteLeaderAt(lead.holding().index());
            }
        }
        if (replica.leads()) {
            replica.trimLogCache();
            rebalancer.tend(plan, replica);
        }
    }

    private void limitLoss(ClusterPlan plan, RaftReplica replica) throws IOException {
        List<ClusterMember> voters = new ArrayList<>(replica.knownVoters());
        voters.addAll(plan.keepers(replica.group()));
        TermIndex bound = topology.lastEntryOf(replica.group(), voters);
        if (bound != null) {
            replica.guard().limitLossTo(bound);
        }
    }

    /** A leader with an earlier plan might be about to take this node in. */
    private boolean hasLeftOut(Topology.Lead lead, ClusterPlan plan) {
        List<ClusterMember> voters = lead.holding().voters();
        return lead.status().version() >= plan.version()
                && !voters.isEmpty()
                && !voters.contains(latestPlan.self());
    }
}
