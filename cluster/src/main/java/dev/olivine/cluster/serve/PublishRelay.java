package dev.olivine.cluster.serve;

import dev.olivine.cluster.bus.BusFrame;
import dev.olivine.cluster.bus.CallType;
import dev.olivine.cluster.bus.ChangeSignal;
import dev.olivine.cluster.bus.NodeThreads;
import dev.olivine.cluster.gossip.Topology;
import dev.olivine.cluster.group.CommitPositions;
import dev.olivine.cluster.group.SlotGroups;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.raft.RaftReplica;
import dev.olivine.server.config.value.Endpoint;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.events.pubsub.SubscriptionKind;
import dev.olivine.storage.Bytes;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Passes published messages on to every other node, in order and at most once. One from a script or
 * a transaction goes only when its writes are committed.
 */
public final class PublishRelay implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PublishRelay.class);

    /** The limit on one message, and on all the messages that wait for one node. */
    private static final int MAX_BYTES = 32 << 20;

    private static final int BATCH_BYTES = 1 << 20;
    private static final int OVERHEAD_BYTES = 128;
    private static final CompletableFuture<Long> AT_ONCE = CompletableFuture.completedFuture(0L);

    @SuppressWarnings("ArrayRecordComponent")
    private record QueuedMessage(
            boolean sharded, byte[] channel, byte[] payload, CompletableFuture<Long> position) {
        long bytes() {
            return (long) channel.length + payload.length + OVERHEAD_BYTES;
        }
    }

    private final Topology topology;
    private final SlotGroups groups;
    private final RaftReplica.LocalNode localNode;
    private final ChannelRegistry channels;
    private final Consumer<Throwable> abort;
    private final Map<Endpoint, Outbox> outboxes = new ConcurrentHashMap<>();
    private volatile boolean closed;

    public PublishRelay(
            Topology topology,
            SlotGroups groups,
            RaftReplica.LocalNode localNode,
            ChannelRegistry channels,
            Consumer<Throwable> abort) {
        this.topology = topology;
        this.groups = groups;
        this.localNode = localNode;
        this.channels = channels;
        this.abort = abort;
    }

    /** Publishes what another node has sent. */
    public byte[] answer(byte[] batch) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(batch));
        while (in.available() > 0) {
            SubscriptionKind kind =
                    in.readBoolean() ? SubscriptionKind.SHARD_CHANNEL : SubscriptionKind.CHANNEL;
            var _ =
                    channels.publish(
                            kind,
                            Bytes.of(in.readNBytes(in.readInt())),
                            Bytes.of(in.readNBytes(in.readInt())),
                            AT_ONCE);
        }
        return new byte[0];
    }

    @Override
    public void close() {
        closed = true;
    }

    /** Runs PUBLISH or SPUBLISH. */
    void publish(ServerCall call, boolean sharded, Consumer<ServerCall> locally) {
        if (call.request().size() > MAX_BYTES) {
            throw CommandException.error("a message in a cluster cannot be larger than 32 MB");
        }
        QueuedMessage message =
                new QueuedMessage(
                        sharded,
                        call.nextBytes().toArray(),
                        call.nextBytes().toArray(),
                        call.finalPosition());
        call.seek(1);
        locally.accept(call);
        ClusterPlan plan = topology.plan();
        for (ClusterMember node : plan == null ? List.<ClusterMember>of() : plan.members()) {
            if (!node.equals(topology.self()) && topology.isUp(node)) {
                outboxes.computeIfAbsent(node.address(), this::open).add(message);
            }
        }
    }

    private Outbox open(Endpoint address) {
        Outbox outbox = new Outbox(address);
        var _ = NodeThreads.start("relay", outbox::sendAll, abort);
        return outbox;
    }

    private final class Outbox {
        private final Endpoint address;
        private final Queue<QueuedMessage> queue = new ConcurrentLinkedQueue<>();
        private final AtomicLong bytes = new AtomicLong();
        private final AtomicLong dropped = new AtomicLong();
        private final ChangeSignal added = new ChangeSignal();

        Outbox(Endpoint address) {
            this.address = address;
        }

        void add(QueuedMessage message) {
            if (bytes.get() > MAX_BYTES) {
                dropped.incrementAndGet();
                return;
            }
            bytes.addAndGet(message.bytes());
            queue.add(message);
            added.raise();
        }

        void sendAll() {
            while (!closed) {
                if (added.awaitUntil(() -> !queue.isEmpty(), localNode.timeouts().call())) {
                    sendBatch();
                }
                if (queue.isEmpty() && dropped.get() > 0) {
                    LOG.warn(
                            "{} published messages have not reached {}",
                            dropped.getAndSet(0),
                            address);
                }
            }
        }

        private void sendBatch() {
            ByteArrayOutputStream batch = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(batch);
            int count = 0;
            try {
                for (; !queue.isEmpty() && batch.size() < BATCH_BYTES; count++) {
                    QueuedMessage message = queue.remove();
                    bytes.addAndGet(-message.bytes());
                    if (groups.await(message.position().join())
                            == CommitPositions.CommitOutcome.COMMITTED) {
                        out.writeBoolean(message.sharded());
                        for (byte[] part : List.of(message.channel(), message.payload())) {
                            out.writeInt(part.length);
                            out.write(part);
                        }
                    }
                }
                var _ =
                        localNode
                                .bus()
                                .call(
                                        address,
                                        new BusFrame(CallType.PUBLISH, batch.toByteArray()),
                                        localNode.timeouts().call());
            } catch (IOException e) {
                dropped.addAndGet(count);
            }
        }
    }
}
