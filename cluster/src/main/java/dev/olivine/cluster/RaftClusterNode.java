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
    public static final class Provider implements ClusterNode.NodeFactory {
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

    private final NodeAddress nodeAddress;
    private final ClusterTimeouts timeouts;
    private final NodeRuntime.StartupParts parts;
    private final Redirects redirects;
    private final TcpListener raftPort;
    private @Nullable NodeRuntime runtime;

    private RaftClusterNode(Settings settings, Environment environment) throws IOException {
        nodeAddress = NodeAddress.of(settings);
        timeouts = new ClusterTimeouts(Duration.ofMillis(settings.get(CLUSTER.electionTimeout)));
        LockedNodeDirectory nodeDirectory =
                new LockedNodeDirectory(settings, environment, nodeAddress.address());
        ChangeSignal changes = new ChangeSignal();
        LatestPlan latestPlan = new LatestPlan(nodeDirectory, settings, changes);
        SlotGroups groups = new SlotGroups();
        parts =
                new NodeRuntime.StartupParts(
                        environment,
                        nodeDirectory,
                        latestPlan,
                        new Topology(latestPlan, timeouts),
                        groups,
                        new Compactor(groups, settings, environment.clock()),
                        changes);
        redirects = new Redirects(parts.topology(), parts.groups(), timeouts);
        raftPort = new TcpListener(settings, nodeAddress.port(), ClusterSettings.RAFT_PORT_OFFSET);
    }

    @Override
    public EffectLog log() {
        return new ClusterLog(parts.groups(), redirects);
    }

    @Override
    public RequestRoute routeFor(ClientSession session, UnitOfWork work) {
        return new SlotRouter(parts.groups(), redirects, session, work);
    }

    @Override
    public void open(Host host) throws IOException {
        nodeAddress.protectLogins(host.users());
        new NodeCommands(host.table(), host.engine())
                .describe(parts.topology(), nodeAddress.port().equals(SettingCatalog.TLS.port));
        ClusterBus bus =
                new ClusterBus(
                        raftPort,
                        nodeAddress.usesTls() ? host.tls() : null,
                        nodeAddress.secret(),
                        parts.environment().random());
        runtime =
                new NodeRuntime(
                        parts,
                        new RaftReplica.LocalNode(parts.nodeDirectory().self(), bus, timeouts),
                        host);
        runtime.start();
    }

    @Override
    public boolean servesCurrentData() {
        Topology topology = parts.topology();
        ClusterPlan plan = topology.plan();
        if (plan == null || !plan.includes(topology.self())) {
            return false;
        }
        List<Integer> assigned =
                plan.groupsOf(topology.self()).stream()
                        .filter(number -> number != ClusterPlan.REGISTRY)
                        .toList();
        // A node that keeps no group can only redirect, and needs to know a leader for that.
        return assigned.isEmpty()
                ? IntStream.range(0, plan.groups())
                        .anyMatch(any -> topology.leaderReportOf(any) != null)
                : assigned.stream().allMatch(this::isCurrentIn);
    }

    private boolean isCurrentIn(int number) {
        SlotGroup group = parts.groups().get(number);
        return group != null
                && (group.leads() || (group.isReadable() && group.replica().keepsUp()));
    }

    @Override
    public Map<String, Object> replicationInfo() {
        return new TopologyReplies(parts.topology()).replicationInfo();
    }

    @Override
    public Map<String, Object> persistenceInfo() {
        return parts.compactor().info();
    }

    @Override
    public void leave(boolean save) {
        if (save) {
            // The logs hold everything, so a failure, which is logged, does not stop the shutdown.
            var _ = parts.compactor().saveAll().join();
        }
        Objects.requireNonNull(runtime).leave();
    }

    @Override
    public void close() throws IOException {
        try (LockedNodeDirectory _ = parts.nodeDirectory()) {
            Objects.requireNonNull(runtime).close();
        }
    }
}
