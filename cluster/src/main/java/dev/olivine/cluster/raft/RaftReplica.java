package dev.olivine.cluster.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.cluster.bus.BusFrame;
import dev.olivine.cluster.bus.ClusterBus;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.plan.Planner;

import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.RaftLogBase;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.AutoCloseableLock;
import org.apache.ratis.util.IOUtils;
import org.apache.ratis.util.function.CheckedSupplier;
import org.jspecify.annotations.Nullable;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * This node's copy of one Raft group: a Ratis server with a directory of its own.
 *
 * <p>Each group has its own server so that it can be opened, closed and deleted alone. The rest of
 * the module reaches Ratis only through this class, and Ratis calls back through the {@link
 * ReplicatedStateMachine} and the {@link RaftTransport}. A replica is constructed, {@linkplain
 * #start started}, recorded in the node's directory, and only then {@linkplain #allowCalls allowed
 * to call} other nodes.
 */
public final class RaftReplica implements Closeable {
    /** The most that {@link #submit} takes, which leaves room for Ratis's own fields. */
    public static final int MAX_ENTRY_BYTES = RatisSettings.MAX_ENTRY_BYTES - 4096;

    /** What all the replicas on a node share. */
    public record LocalNode(ClusterMember self, ClusterBus bus, ClusterTimeouts timeouts) {}

    private final int group;
    private final ClusterTimeouts timeouts;
    private final ReplicatedStateMachine machine;
    private final RaftTransport transport;
    private final RaftGroupId groupId;
    private final RaftServer server;
    private final RaftServer.Division division;
    private final VoteGuard guard;
    private final FollowerLag lag;
    private final ClientId client = ClientId.randomId();
    private final AtomicLong calls = new AtomicLong();

    /** The result of {@link #lastEntry} once Ratis has closed the log. */
    private volatile TermIndex lastKnown = TermIndex.INITIAL_VALUE;

    /** Prepares the replica that a plan assigns, or once assigned, to this node. */
    public RaftReplica(
            LocalNode localNode,
            ClusterPlan plan,
            int group,
            Path directory,
            ReplicatedStateMachine machine)
            throws IOException {
        this.group = group;
        this.timeouts = localNode.timeouts();
        this.machine = machine;
        this.guard = new VoteGuard(this, machine);
        this.lag = new FollowerLag(timeouts.outage());
        this.transport =
                new RaftTransport(group, machine, localNode.self(), localNode.bus(), timeouts);
        this.groupId =
                RaftGroupId.valueOf(
                        UUID.nameUUIDFromBytes((plan.cluster() + " " + group).getBytes(UTF_8)));
        // These nodes vote until the log names others. A node that joined later starts with no
        // voters, and waits for a leader to contact it.
        List<ClusterMember> first = Planner.initialNodes(plan.founders(), plan.groups(), group);
        List<RaftPeer> voters = first.contains(localNode.self()) ? peersOf(first) : List.of();
        this.server =
                RaftServer.newBuilder()
                        .setServerId(RaftPeerId.valueOf(localNode.self().id()))
                        .setGroup(RaftGroup.valueOf(groupId, voters))
                        .setOption(RaftStorage.StartupOption.RECOVER)
                        .setStateMachine(machine)
                        .setProperties(
                                RatisSettings.of(
                                        directory,
                                        timeouts,
                                        plan.assignedNodes(group)
                                                .getFirst()
                                                .equals(localNode.self())))
                        .setParameters(transport.asParameters())
                        .build();
        this.division = server.getDivision(groupId);
    }

    /** Loads the snapshot and opens the log. */
    public void start() throws IOException {
        machine.attachTo(this);
        try {
            server.start();
        } catch (RuntimeException e) {
            Throwable cause =
                    Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                            .toList()
                            .getLast();
            throw new IOException(cause.getMessage(), e);
        }
        machine.directory().syncNames();
    }

    /** Lets this replica call the other voters. */
    public void allowCalls() {
        transport.allowCalls();
    }

    public int group() {
        return group;
    }

    public ReplicatedStateMachine machine() {
        return machine;
    }

    public VoteGuard guard() {
        return guard;
    }

    /** Records the index that the leader, which may be this node, last said it had applied. */
    public void noteLeaderAt(long index) {
        lag.note(index, appliedIndex(), System.nanoTime());
    }

    /** Returns whether this copy may vote, and is no more than a moment behind a leader. */
    public boolean keepsUp() {
        return lag.keepsUp(System.nanoTime()) && !guard.lacksEntries();
    }

    public byte[] answer(BusFrame call) throws IOException {
        return transport.answer(call, server);
    }

    /**
     * Returns false once Ratis has closed the replica, after a fault or its removal from the
     * voters.
     */
    public boolean isOpen() {
        return division.getInfo().isAlive();
    }

    public long term() {
        return division.getInfo().getCurrentTerm();
    }

    /**
     * Returns whether this node leads in a term, and has applied all that earlier terms committed.
     */
    public boolean leadsIn(long term) {
        return division.getInfo().isLeaderReady() && term() == term;
    }

    /** Returns whether Ratis considers this node the leader. */
    public boolean leads() {
        return division.getInfo().isLeaderReady();
    }

    public long commitIndex() {
        return division.getRaftLog().getLastCommittedIndex();
    }

    public long appliedIndex() {
        return machine.getLastAppliedTermIndex().getIndex();
    }

    /** Returns the last entry of the log, or of the snapshot if that is later. */
    public TermIndex lastEntry() {
        RaftLog log = division.getRaftLog();
        try (AutoCloseableLock _ = ((RaftLogBase) log).readLock()) {
            if (log.isOpened()) {
                TermIndex logged = log.getLastEntryTermIndex();
                TermIndex saved = machine.snapshots().latestEntry();
                TermIndex last =
                        logged != null && logged.getIndex() > saved.getIndex() ? logged : saved;
                lastKnown = last;
                return last;
            }
        }
        return lastKnown;
    }

    /** Ends the segment that is being written, so that a snapshot can supersede all of it. */
    public void closeSegment() {
        LogInternals.closeSegment(division.getRaftLog());
    }

    public LogEntryProto entry(long index) throws IOException {
        LogEntryProto entry = division.getRaftLog().get(index);
        if (entry == null) {
            throw new IOException(
                    "the log of " + ClusterPlan.nameOf(group) + " lacks entry " + index);
        }
        return entry;
    }

    /**
     * Bounds the log's cache. A leader must call it every tick: see {@link LogInternals#trimCache}.
     */
    public void trimLogCache() {
        LogInternals.trimCache(division.getRaftLog());
    }

    /** Returns the voters as this node knows them, and the index of the entry that named them. */
    public Voters voters() {
        RaftConfiguration known = division.getRaftConf();
        boolean settled =
                known.getPreviousPeers().isEmpty() && known.getLogEntryIndex() <= commitIndex();
        return new Voters(
                known.getLogEntryIndex(),
                settled
                        ? known.getCurrentPeers().stream().map(RaftTransport::memberOf).toList()
                        : List.of());
    }

    /** Returns every node that has a vote as far as this one knows, during a change too. */
    public List<ClusterMember> knownVoters() {
        return division.getRaftConf().getAllPeers().stream().map(RaftTransport::memberOf).toList();
    }

    /**
     * Appends an entry before it returns, unless the result is a failure already. Any later failure
     * leaves open whether the entry is committed.
     */
    public CompletableFuture<Message> submit(ByteString data) {
        RaftClientRequest request =
                RaftClientRequest.newBuilder()
                        .setClientId(client)
                        .setServerId(server.getId())
                        .setGroupId(groupId)
                        .setCallId(calls.incrementAndGet())
                        .setType(RaftClientRequest.writeRequestType())
                        .setMessage(Message.valueOf(data))
                        .build();
        // This bypasses the server, which would hand the request to another thread and wait for it.
        return attempt(
                () ->
                        ((RaftClientAsynchronousProtocol) division)
                                .submitClientRequestAsync(request));
    }

    /** Transfers the leadership to another voter, or only steps down if {@code next} is null. */
    public CompletableFuture<Message> transferTo(@Nullable ClusterMember next) {
        return attempt(
                () ->
                        server.transferLeadershipAsync(
                                new TransferLeadershipRequest(
                                        client,
                                        server.getId(),
                                        groupId,
                                        calls.incrementAndGet(),
                                        next == null ? null : RaftPeerId.valueOf(next.id()),
                                        timeouts.silence().toMillis())));
    }

    /** Brings any new node up to date, and then changes the voters by joint consensus. */
    public CompletableFuture<Message> changeVoters(List<ClusterMember> voters) {
        return attempt(
                () ->
                        server.setConfigurationAsync(
                                new SetConfigurationRequest(
                                        client,
                                        server.getId(),
                                        groupId,
                                        calls.incrementAndGet(),
                                        peersOf(voters))));
    }

    /** Returns the followers, of which there are none unless this node leads. */
    public Followers followers() {
        return transport.followers();
    }

    /** Deletes the segments that end at or before an index. */
    CompletableFuture<?> purge(long index) {
        return LogInternals.purge(division.getRaftLog(), index);
    }

    /**
     * Drops the entries past a leader's snapshot if they follow another history. Ratis would not.
     */
    void truncateIfDiverged(TermIndex snapshot) throws IOException {
        RaftLog log = division.getRaftLog();
        TermIndex own = log.getTermIndex(snapshot.getIndex());
        if (own != null && !own.equals(snapshot)) {
            IOUtils.getFromFuture(log.truncate(snapshot.getIndex()), () -> "a truncation");
            machine.directory().syncNames();
        }
    }

    @Override
    public void close() throws IOException {
        division.close(); // The server would not wait for it.
        server.close();
        machine.closeFiles();
    }

    private static List<RaftPeer> peersOf(List<ClusterMember> members) {
        return members.stream().map(RaftTransport::peerOf).toList();
    }

    /**
     * Turns Ratis's three kinds of failure (a throw, a failed future, a failed reply) into a failed
     * future.
     */
    private static CompletableFuture<Message> attempt(
            CheckedSupplier<CompletableFuture<RaftClientReply>, IOException> request) {
        try {
            return request.get()
                    .thenCompose(
                            reply ->
                                    reply.isSuccess()
                                            ? CompletableFuture.completedFuture(
                                                    Objects.requireNonNullElse(
                                                            reply.getMessage(), Message.EMPTY))
                                            : CompletableFuture.failedFuture(
                                                    new IOException(reply.getException())));
        } catch (IOException | RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}
