package dev.olivine.cluster;

import static dev.olivine.server.config.SettingCatalog.CLUSTER;

import dev.olivine.cluster.bus.ChangeSignal;
import dev.olivine.cluster.bus.ClusterBus;
import dev.olivine.cluster.gossip.Topology;
import dev.olivine.cluster.group.Compactor;
import dev.olivine.cluster.group.SlotGroup;
import dev.olivine.cluster.group.SlotGroups;
import dev.olivine.cluster.node.LatestPlan;
import dev.olivine.cluster.node.LockedNodeDirectory;
import dev.olivine.cluster.node.NodeAddress;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.raft.ClusterTimeouts;
import dev.olivine.cluster.raft.RaftReplica;
import dev.olivine.cluster.serve.ClusterLog;
import dev.olivine.cluster.serve.NodeCommands;
import dev.olivine.cluster.serve.Redirects;
import dev.olivine.cluster.serve.SlotRouter;
import dev.olivine.cluster.serve.TopologyReplies;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.log.EffectLog;
import dev.olivine.server.ClusterNode;
import dev.olivine.server.Environment;
import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.RequestRoute;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.frontend.network.TcpListener;
import dev.olivine.server.session.ClientSession;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Makes a server a node of a cluster. */
public final class RaftClusterNode implements ClusterNode {
    /** The service by which the daemon finds this module. */
    public static final class Provider implements ClusterNode.Factory {
        @Override
        public ClusterNode create(Settings settings, Environment environment) throws IOException {
            return new RaftClusterNode(settings, environment);
        }

        @Override
        public Directory read(Settings settings, Disk disk, Host host, Consumer<String> report)
                throws IOException {
            return new NodeDirectory(settings, disk, host, report);
        }
    }

    private final NodeAddress place;
    private final ClusterTimeouts timing;
    private final NodeRuntime.Basis basis;
    private final Redirects redirects;
    private final TcpListener raftPort;
    private @Nullable NodeRuntime runtime;

    private RaftClusterNode(Settings settings, Environment environment) throws IOException {
        place = NodeAddress.of(settings);
        timing = new ClusterTimeouts(Duration.ofMillis(settings.get(CLUSTER.electionTimeout)));
        LockedNodeDirectory nodeDirectory =
                new LockedNodeDirectory(settings, environment, place.address());
        ChangeSignal changes = new ChangeSignal();
        LatestPlan latestPlan = new LatestPlan(nodeDirectory, settings, changes);
        SlotGroups groups = new SlotGroups();
        basis =
                new NodeRuntime.Basis(
                        environment,
                        nodeDirectory,
                        latestPlan,
                        new Topology(latestPlan, timing),
                        groups,
                        new Compactor(groups, settings, environment.clock()),
                        changes);
        redirects = new Redirects(basis.topology(), basis.groups(), timing);
        raftPort = new TcpListener(settings, place.port(), ClusterSettings.RAFT_PORT_OFFSET);
    }

    @Override
    public EffectLog log() {
        return new ClusterLog(basis.groups(), redirects);
    }

    @Override
    public RequestRoute routeFor(ClientSession session, UnitOfWork work) {
        return new SlotRouter(basis.groups(), redirects, session, work);
    }

    @Override
    public void open(Host host) throws IOException {
        place.protectLogins(host.users());
        new NodeCommands(host.table(), host.engine())
                .describe(basis.topology(), place.port().equals(SettingCatalog.TLS.port));
        ClusterBus bus =
                new ClusterBus(
                        raftPort,
                        place.usesTls() ? host.tls() : null,
                        place.secret(),
                        basis.environment().random());
        runtime =
                new NodeRuntime(
                        basis,
                        new RaftReplica.Site(basis.nodeDirectory().self(), bus, timing),
                        host);
        runtime.start();
    }

    @Override
    public boolean servesCurrentData() {
        Topology topology = basis.topology();
        ClusterPlan plan = topology.plan();
        if (plan == null || !plan.includes(topology.self())) {
            return false;
        }
        List<Integer> kept =
                plan.groupsOf(topology.self()).stream()
                        .filter(number -> number != ClusterPlan.REGISTRY)
                        .toList();
        // A node that keeps no group can only redirect, and needs to know a leader for that.
        return kept.isEmpty()
                ? IntStream.range(0, plan.groups()).anyMatch(any -> topology.leadOf(any) != null)
                : kept.stream().allMatch(this::isCurrentIn);
    }

    private boolean isCurrentIn(int number) {
        SlotGroup group = basis.groups().get(number);
        return group != null
                && (group.leads() || (group.isReadable() && group.replica().keepsUp()));
    }

    @Override
    public Map<String, Object> replicationInfo() {
        return new TopologyReplies(basis.topology()).replicationInfo();
    }

    @Override
    public Map<String, Object> persistenceInfo() {
        return basis.compactor().info();
    }

    @Override
    public void leave(boolean save) {
        if (save) {
            // The logs hold everything, so a failure, which is logged, does not stop the shutdown.
            var _ = basis.compactor().saveAll().join();
        }
        Objects.requireNonNull(runtime).leave();
    }

    @Override
    public void close() throws IOException {
        try (LockedNodeDirectory _ = basis.nodeDirectory()) {
            Objects.requireNonNull(runtime).close();
        }
    }
}
