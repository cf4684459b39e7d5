package dev.olivine.cluster;

import static dev.olivine.server.settings.Catalog.CLUSTER;

import dev.olivine.cluster.gossip.Topology;
import dev.olivine.cluster.group.Compactor;
import dev.olivine.cluster.group.Group;
import dev.olivine.cluster.group.Groups;
import dev.olivine.cluster.home.Charter;
import dev.olivine.cluster.home.Home;
import dev.olivine.cluster.home.Place;
import dev.olivine.cluster.link.Signal;
import dev.olivine.cluster.link.Switchboard;
import dev.olivine.cluster.plan.Plan;
import dev.olivine.cluster.raft.Seat;
import dev.olivine.cluster.raft.Timing;
import dev.olivine.cluster.serve.ClusterLog;
import dev.olivine.cluster.serve.NodeCommands;
import dev.olivine.cluster.serve.Redirects;
import dev.olivine.cluster.serve.Router;
import dev.olivine.cluster.serve.Views;
import dev.olivine.persistence.Host;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.log.Log;
import dev.olivine.server.ClusterNode;
import dev.olivine.server.Environment;
import dev.olivine.server.command.Route;
import dev.olivine.server.engine.Work;
import dev.olivine.server.network.Listener;
import dev.olivine.server.session.Session;
import dev.olivine.server.settings.Catalog;
import dev.olivine.server.settings.ClusterSettings;
import dev.olivine.server.settings.Settings;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Makes a server a node of a cluster. */
public final class Node implements ClusterNode {
    /** The service by which the daemon finds this module. */
    public static final class Provider implements ClusterNode.Factory {
        @Override
        public ClusterNode create(Settings settings, Environment environment) throws IOException {
            return new Node(settings, environment);
        }

        @Override
        public Directory read(Settings settings, Disk disk, Host host, Consumer<String> report)
                throws IOException {
            return new NodeDirectory(settings, disk, host, report);
        }
    }

    private final Place place;
    private final Timing timing;
    private final Steward.Basis basis;
    private final Redirects redirects;
    private final Listener raftPort;
    private @Nullable Steward steward;

    private Node(Settings settings, Environment environment) throws IOException {
        place = Place.of(settings);
        timing = new Timing(Duration.ofMillis(settings.get(CLUSTER.electionTimeout)));
        Home home = new Home(settings, environment, place.address());
        Signal changes = new Signal();
        Charter charter = new Charter(home, settings, changes);
        Groups groups = new Groups();
        basis =
                new Steward.Basis(
                        environment,
                        home,
                        charter,
                        new Topology(charter, timing),
                        groups,
                        new Compactor(groups, settings, environment.clock()),
                        changes);
        redirects = new Redirects(basis.topology(), basis.groups(), timing);
        raftPort = new Listener(settings, place.port(), ClusterSettings.RAFT_PORT_OFFSET);
    }

    @Override
    public Log log() {
        return new ClusterLog(basis.groups(), redirects);
    }

    @Override
    public Route routeFor(Session session, Work work) {
        return new Router(basis.groups(), redirects, session, work);
    }

    @Override
    public void open(Host host) throws IOException {
        place.protectLogins(host.dispatch().guard().users());
        new NodeCommands(host.dispatch())
                .describe(basis.topology(), place.port().equals(Catalog.TLS.port));
        Switchboard switchboard =
                new Switchboard(
                        raftPort,
                        place.usesTls() ? host.tls() : null,
                        place.secret(),
                        basis.environment().random());
        steward = new Steward(basis, new Seat.Site(basis.home().self(), switchboard, timing), host);
        steward.start();
    }

    @Override
    public boolean servesCurrentData() {
        Topology topology = basis.topology();
        Plan plan = topology.plan();
        if (plan == null || !plan.includes(topology.self())) {
            return false;
        }
        List<Integer> kept =
                plan.groupsOf(topology.self()).stream()
                        .filter(number -> number != Plan.REGISTRY)
                        .toList();
        // A node that keeps no group can only redirect, and needs to know a leader for that.
        return kept.isEmpty()
                ? IntStream.range(0, plan.groups()).anyMatch(any -> topology.leadOf(any) != null)
                : kept.stream().allMatch(this::isCurrentIn);
    }

    private boolean isCurrentIn(int number) {
        Group group = basis.groups().get(number);
        return group != null && (group.leads() || (group.isReadable() && group.seat().keepsUp()));
    }

    @Override
    public Map<String, Object> replicationInfo() {
        return new Views(basis.topology()).replicationInfo();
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
        Objects.requireNonNull(steward).leave();
    }

    @Override
    public void close() throws IOException {
        try (Home _ = basis.home()) {
            Objects.requireNonNull(steward).close();
        }
    }
}
