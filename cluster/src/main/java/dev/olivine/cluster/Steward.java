package dev.olivine.cluster;

import dev.olivine.cluster.gossip.Gossip;
import dev.olivine.cluster.gossip.Status;
import dev.olivine.cluster.gossip.Topology;
import dev.olivine.cluster.group.Compactor;
import dev.olivine.cluster.group.Group;
import dev.olivine.cluster.group.GroupLoader;
import dev.olivine.cluster.group.GroupSaver;
import dev.olivine.cluster.group.Groups;
import dev.olivine.cluster.home.Charter;
import dev.olivine.cluster.home.Home;
import dev.olivine.cluster.link.Daemons;
import dev.olivine.cluster.link.Frame;
import dev.olivine.cluster.link.Signal;
import dev.olivine.cluster.plan.Member;
import dev.olivine.cluster.plan.Plan;
import dev.olivine.cluster.raft.Seat;
import dev.olivine.cluster.raft.Timing;
import dev.olivine.cluster.registry.Joiner;
import dev.olivine.cluster.registry.Registrar;
import dev.olivine.cluster.registry.Registry;
import dev.olivine.cluster.serve.ClusterEviction;
import dev.olivine.cluster.serve.Functions;
import dev.olivine.cluster.serve.NodeCommands;
import dev.olivine.cluster.serve.Relay;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.server.ClusterNode;
import dev.olivine.server.Environment;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.memory.HeapPlan;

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
final class Steward implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Steward.class);

    /** What a node has before it runs. */
    record Basis(
            Environment environment,
            Home home,
            Charter charter,
            Topology topology,
            Groups groups,
            Compactor compactor,
            Signal changes) {}

    private final Charter charter;
    private final Topology topology;
    private final Groups groups;
    private final Signal changes;
    private final ClusterNode.Host host;
    private final Seat.Site site;
    private final Seats seats;
    private final Gossip gossip;
    private final Registrar registrar;
    private final Joiner joiner;
    private final Mover mover;
    private final Relay relay;
    private final ClusterEviction eviction;
    private final Functions functions;
    private final Compactor compactor;
    private final String terms;
    private final CompletableFuture<Boolean> left = new CompletableFuture<>();
    private volatile boolean leaving;
    private volatile boolean closed;
    private Object announced = "";
    private boolean allLed;

    Steward(Basis basis, Seat.Site site, ClusterNode.Host host) {
        this.charter = basis.charter();
        this.topology = basis.topology();
        this.groups = basis.groups();
        this.changes = basis.changes();
        this.host = host;
        this.site = site;
        Engine engine = host.dispatch().engine();
        Disk disk = basis.home().disk();
        terms = Joiner.terms(charter);
        seats =
                new Seats(
                        basis.home(),
                        site,
                        groups,
                        number ->
                                number == Plan.REGISTRY
                                        ? new Registry(disk, engine.abort(), this::adopt)
                                        : new Group(
                                                number,
                                                host,
                                                disk,
                                                groups.positions(),
                                                site.timing(),
                                                changes::raise));
        gossip = new Gossip(charter, topology, site, this::status, host);
        registrar = new Registrar(charter, topology, gossip, site, seats::registry);
        joiner =
                new Joiner(
                        charter, topology, registrar, site.timing(), basis.environment().random());
        mover = new Mover(topology, site.timing(), engine.abort());
        relay = new Relay(topology, groups, site, engine);
        eviction =
                new ClusterEviction(topology, groups, site, engine, basis.environment().random());
        engine.evictor().use(eviction);
        functions = new Functions(topology, registrar, engine);
        compactor = basis.compactor();
        NodeCommands commands = new NodeCommands(host.dispatch());
        commands.store(groups, compactor);
        commands.share(relay, functions);
    }

    /** Loads the groups, and begins to talk to the other nodes. */
    void start() throws IOException {
        Plan plan = charter.plan();
        if (plan != null) {
            seats.reopen(plan);
            functions.followPlan();
        }
        compactor.start(
                new GroupSaver(groups, gossip::askLeader, site.timing()),
                new GroupLoader(groups, group -> topology.leadOf(group) != null, host),
                host.dispatch().engine().keyspace());
        topology.report(charter.self().address(), status());
        site.switchboard().serve(this::answer);
        var _ = Daemons.start("steward", this::run, host.dispatch().engine().abort());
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
        site.switchboard().close();
        seats.close();
    }

    private byte[] answer(Frame call) throws IOException {
        return switch (call.topic()) {
            case STATUS -> gossip.answer(call.body());
            case PROPOSE -> registrar.answer(call.body());
            case EVICT -> eviction.answer(call.body());
            case PUBLISH -> relay.answer(call.body());
            default -> seats.answer(call);
        };
    }

    private Status status() {
        Plan plan = charter.plan();
        HeapPlan heap = host.heap();
        boolean crowded =
                host.dispatch().engine().keyspace().usedBytes()
                        > (heap.dataBytes() + heap.ceilingBytes()) / 2;
        return new Status(
                charter.self(),
                plan == null ? "" : plan.cluster(),
                functions.adoptedVersion(),
                terms,
                seats.holdings(),
                crowded,
                leaving);
    }

    private void adopt(Plan plan) {
        try {
            charter.adopt(plan);
        } catch (IOException e) {
            host.quit().accept(e);
        }
    }

    private void run() {
        try {
            while (!closed) {
                CountDownLatch change = changes.next();
                look();
                Signal.await(change, Timing.TICK);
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
        Plan plan = charter.plan();
        if (plan != null) {
            noteLeaders(plan);
        }
        if (leaving) {
            if (!left.isDone()) {
                mover.handOverAll(seats.all());
                report();
                left.complete(true);
            }
        } else if (plan == null || !plan.includes(charter.self())) {
            joiner.step();
        } else {
            seats.takeAll(plan);
            for (Seat seat : seats.all()) {
                tend(plan, seat);
            }
        }
    }

    private void report() {
        Status status = status();
        topology.report(charter.self().address(), status);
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

    private void noteLeaders(Plan plan) {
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

    private void tend(Plan plan, Seat seat) throws IOException {
        Topology.Lead lead = topology.leadOf(seat.group());
        if (!plan.keepers(seat.group()).contains(charter.self())) {
            if (lead != null && hasLeftOut(lead, plan)) {
                seats.giveUp(seat);
                return;
            }
        } else if (!seat.isOpen()) {
            throw new IOException(
                    "Raft has closed "
                            + Plan.nameOf(seat.group())
                            + ", for the fault that is logged above");
        }
        if (lead != null) {
            seat.noteLeaderAt(lead.holding().index());
        }
        if (seat.guard().lacksEntries()) {
            limitLoss(plan, seat);
        }
        if (seat.machine() instanceof Registry registry) {
            registry.compactIfDue();
        } else if (seat.machine() instanceof Group group) {
            group.checkTerm();
            group.setCrowded(
                    plan.keepers(seat.group()).stream()
                            .filter(node -> !node.equals(charter.self()))
                            .map(topology::statusOf)
                            .anyMatch(status -> status != null && status.crowded()));
            if (lead != null) {
                group.noteLeaderAt(lead.holding().index());
            }
        }
        if (seat.leads()) {
            seat.trimLogCache();
            mover.tend(plan, seat);
        }
    }

    private void limitLoss(Plan plan, Seat seat) throws IOException {
        List<Member> voters = new ArrayList<>(seat.knownVoters());
        voters.addAll(plan.keepers(seat.group()));
        TermIndex bound = topology.lastEntryOf(seat.group(), voters);
        if (bound != null) {
            seat.guard().limitLossTo(bound);
        }
    }

    /** A leader with an earlier plan might be about to take this node in. */
    private boolean hasLeftOut(Topology.Lead lead, Plan plan) {
        List<Member> voters = lead.holding().voters();
        return lead.status().version() >= plan.version()
                && !voters.isEmpty()
                && !voters.contains(charter.self());
    }
}
