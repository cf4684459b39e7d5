package dev.olivine.cluster.gossip;

import dev.olivine.cluster.home.Charter;
import dev.olivine.cluster.link.Daemons;
import dev.olivine.cluster.link.Frame;
import dev.olivine.cluster.link.Signal;
import dev.olivine.cluster.link.Switchboard;
import dev.olivine.cluster.link.Topic;
import dev.olivine.cluster.plan.Fields;
import dev.olivine.cluster.plan.Member;
import dev.olivine.cluster.plan.Plan;
import dev.olivine.cluster.plan.PlanText;
import dev.olivine.cluster.raft.Seat;
import dev.olivine.cluster.raft.Timing;
import dev.olivine.server.ClusterNode;
import dev.olivine.server.settings.Endpoint;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Asks every other node for its {@link Status}, a few times in each election timeout, and at once
 * when it says that it has news. A node with a later plan sends that along.
 */
public final class Gossip implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Gossip.class);

    private final Charter charter;
    private final Topology topology;
    private final Switchboard switchboard;
    private final Timing timing;
    private final Supplier<Status> own;
    private final ClusterNode.Host host;
    private final Map<Endpoint, Asker> askers = new ConcurrentHashMap<>();

    public Gossip(
            Charter charter,
            Topology topology,
            Seat.Site site,
            Supplier<Status> own,
            ClusterNode.Host host) {
        this.charter = charter;
        this.topology = topology;
        this.switchboard = site.switchboard();
        this.timing = site.timing();
        this.own = own;
        this.host = host;
    }

    /** Starts and stops asking nodes, as the plan has changed. One thread at a time may call it. */
    public void followPlan() {
        List<Endpoint> others = charter.others();
        askers.keySet().retainAll(others);
        for (Endpoint address : others) {
            if (!askers.containsKey(address)) {
                Asker asker = new Asker(address);
                askers.put(address, asker);
                var _ = Daemons.start("gossip", asker::run, host.dispatch().engine().abort());
            }
        }
    }

    /** Has every other node ask for this one's status now. */
    public void announce() {
        for (Asker asker : askers.values()) {
            asker.news.set(true);
            asker.wake.raise();
        }
    }

    public byte[] answer(byte[] call) throws IOException {
        Fields question = new Fields(call);
        Asker asker = askers.get(question.member("node").address());
        if (asker != null && Boolean.parseBoolean(question.word("news"))) {
            asker.wake.raise();
        }
        Fields answer = own.get().toFields();
        Plan plan = charter.plan();
        if (plan != null && plan.version() > question.number("version")) {
            answer.put("plan", Base64.getEncoder().encodeToString(PlanText.write(plan)));
        }
        return answer.toBytes();
    }

    /** Asks the node at an address who it is, whether or not it is a member. */
    public Member identify(Endpoint address) throws IOException {
        return Status.of(ask(address, false)).node();
    }

    /**
     * Asks a group's leader for the index of its last entry, which no acknowledged write is past.
     * Waits out an election. The result is empty if no leader answers.
     */
    public OptionalLong askLeader(int group) {
        Duration patience = topology.isOut(group) ? Duration.ZERO : timing.request();
        var _ = topology.heard().awaitUntil(() -> topology.leaderOf(group) != null, patience);
        Member leader = topology.leaderOf(group);
        if (leader == null) {
            return OptionalLong.empty();
        }
        try {
            Status status =
                    leader.equals(charter.self())
                            ? own.get()
                            : Status.of(ask(leader.address(), false));
            Status.Holding holding = status.leading(group);
            return holding == null
                    ? OptionalLong.empty()
                    : OptionalLong.of(holding.last().getIndex());
        } catch (IOException unreachable) {
            return OptionalLong.empty();
        }
    }

    @Override
    public void close() {
        askers.clear();
    }

    private Fields ask(Endpoint address, boolean news) throws IOException {
        Plan plan = charter.plan();
        Fields question =
                new Fields()
                        .putMembers("node", List.of(charter.self()))
                        .put("version", plan == null ? 0 : plan.version())
                        .put("news", news);
        return new Fields(
                switchboard.call(
                        address, new Frame(Topic.STATUS, question.toBytes()), timing.call()));
    }

    private final class Asker {
        final Signal wake = new Signal();
        final AtomicBoolean news = new AtomicBoolean(true);
        private final Endpoint address;
        private String lastLogged = "";

        Asker(Endpoint address) {
            this.address = address;
        }

        void run() {
            while (equals(askers.get(address))) {
                CountDownLatch woken = wake.next();
                try {
                    hear(ask(address, news.getAndSet(false)));
                    log("answers");
                } catch (IOException e) {
                    topology.report(address, null);
                    log("cannot be reached: " + e.getMessage());
                }
                Signal.await(woken, timing.election().dividedBy(2));
            }
            topology.report(address, null);
        }

        private void hear(Fields answer) throws IOException {
            Status status = Status.of(answer);
            Plan plan = charter.plan();
            if (!status.node().address().equals(address)) {
                throw new IOException("the node there calls itself " + status.node());
            } else if (plan != null
                    && !status.cluster().isEmpty()
                    && !status.cluster().equals(plan.cluster())) {
                throw new IOException("it belongs to another cluster");
            } else if (answer.has("plan")) {
                adopt(PlanText.read(Base64.getDecoder().decode(answer.word("plan"))));
            }
            topology.report(address, status);
        }

        private void adopt(Plan plan) {
            try {
                charter.adopt(plan);
            } catch (IOException e) {
                host.quit().accept(e);
            }
        }

        private void log(String state) {
            if (!state.equals(lastLogged) && equals(askers.get(address))) {
                lastLogged = state;
                LOG.info("Node {} {}", address, state);
            }
        }
    }
}
