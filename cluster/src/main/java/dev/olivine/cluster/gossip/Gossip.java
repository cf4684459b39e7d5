package dev.olivine.cluster.gossip;

import dev.olivine.cluster.bus.BusFrame;
import dev.olivine.cluster.bus.CallType;
import dev.olivine.cluster.bus.ChangeSignal;
import dev.olivine.cluster.bus.ClusterBus;
import dev.olivine.cluster.bus.NodeThreads;
import dev.olivine.cluster.node.LatestPlan;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.plan.PlanText;
import dev.olivine.cluster.plan.PropertyText;
import dev.olivine.cluster.raft.ClusterTimeouts;
import dev.olivine.cluster.raft.RaftReplica;
import dev.olivine.server.ClusterNode;
import dev.olivine.server.config.value.Endpoint;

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
 * Asks every other node for its {@link NodeStatus}, a few times in each election timeout, and at
 * once when it says that it has news. A node with a later plan sends that along.
 */
public final class Gossip implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Gossip.class);

    private final LatestPlan latestPlan;
    private final Topology topology;
    private final ClusterBus bus;
    private final ClusterTimeouts timeouts;
    private final Supplier<NodeStatus> own;
    private final ClusterNode.Host host;
    private final Map<Endpoint, Poller> pollers = new ConcurrentHashMap<>();

    public Gossip(
            LatestPlan latestPlan,
            Topology topology,
            RaftReplica.LocalNode localNode,
            Supplier<NodeStatus> own,
            ClusterNode.Host host) {
        this.latestPlan = latestPlan;
        this.topology = topology;
        this.bus = localNode.bus();
        this.timeouts = localNode.timeouts();
        this.own = own;
        this.host = host;
    }

    /** Starts and stops asking nodes, as the plan has changed. One thread at a time may call it. */
    public void followPlan() {
        List<Endpoint> others = latestPlan.others();
        pollers.keySet().retainAll(others);
        for (Endpoint address : others) {
            if (!pollers.containsKey(address)) {
                Poller poller = new Poller(address);
                pollers.put(address, poller);
                var _ = NodeThreads.start("gossip", poller::run, host.engine().abort());
            }
        }
    }

    /** Has every other node ask for this one's status now. */
    public void announce() {
        for (Poller poller : pollers.values()) {
            poller.news.set(true);
            poller.wake.raise();
        }
    }

    public byte[] answer(byte[] call) throws IOException {
        PropertyText question = new PropertyText(call);
        Poller poller = pollers.get(question.member("node").address());
        if (poller != null && Boolean.parseBoolean(question.word("news"))) {
            poller.wake.raise();
        }
        PropertyText answer = own.get().toFields();
        ClusterPlan plan = latestPlan.plan();
        if (plan != null && plan.version() > question.number("version")) {
            answer.put("plan", Base64.getEncoder().encodeToString(PlanText.write(plan)));
        }
        return answer.toBytes();
    }

    /** Asks the node at an address who it is, whether or not it is a member. */
    public ClusterMember identify(Endpoint address) throws IOException {
        return NodeStatus.of(ask(address, false)).node();
    }

    /**
     * Asks a group's leader for the index of its last entry, which no acknowledged write is past.
     * Waits out an election. The result is empty if no leader answers.
     */
    public OptionalLong askLeader(int group) {
        Duration timeout = topology.isInOutage(group) ? Duration.ZERO : timeouts.request();
        var _ = topology.heard().awaitUntil(() -> topology.leaderOf(group) != null, timeout);
        ClusterMember leader = topology.leaderOf(group);
        if (leader == null) {
            return OptionalLong.empty();
        }
        try {
            NodeStatus status =
                    leader.equals(latestPlan.self())
                            ? own.get()
                            : NodeStatus.of(ask(leader.address(), false));
            NodeStatus.ReplicaStatus replicaStatus = status.leading(group);
            return replicaStatus == null
                    ? OptionalLong.empty()
                    : OptionalLong.of(replicaStatus.last().getIndex());
        } catch (IOException unreachable) {
            return OptionalLong.empty();
        }
    }

    @Override
    public void close() {
        pollers.clear();
    }

    private PropertyText ask(Endpoint address, boolean news) throws IOException {
        ClusterPlan plan = latestPlan.plan();
        PropertyText question =
                new PropertyText()
                        .putMembers("node", List.of(latestPlan.self()))
                        .put("version", plan == null ? 0 : plan.version())
                        .put("news", news);
        return new PropertyText(
                bus.call(
                        address,
                        new BusFrame(CallType.STATUS, question.toBytes()),
                        timeouts.call()));
    }

    private final class Poller {
        final ChangeSignal wake = new ChangeSignal();
        final AtomicBoolean news = new AtomicBoolean(true);
        private final Endpoint address;
        private String lastLogged = "";

        Poller(Endpoint address) {
            this.address = address;
        }

        void run() {
            while (equals(pollers.get(address))) {
                CountDownLatch woken = wake.next();
                try {
                    hear(ask(address, news.getAndSet(false)));
                    log("answers");
                } catch (IOException e) {
                    topology.report(address, null);
                    log("cannot be reached: " + e.getMessage());
                }
                ChangeSignal.await(woken, timeouts.election().dividedBy(2));
            }
            topology.report(address, null);
        }

        private void hear(PropertyText answer) throws IOException {
            NodeStatus status = NodeStatus.of(answer);
            ClusterPlan plan = latestPlan.plan();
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

        private void adopt(ClusterPlan plan) {
            try {
                latestPlan.adopt(plan);
            } catch (IOException e) {
                host.quit().accept(e);
            }
        }

        private void log(String state) {
            if (!state.equals(lastLogged) && equals(pollers.get(address))) {
                lastLogged = state;
                LOG.info("Node {} {}", address, state);
            }
        }
    }
}
