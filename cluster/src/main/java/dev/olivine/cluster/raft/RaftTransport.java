package dev.olivine.cluster.raft;

import dev.olivine.cluster.bus.BusFrame;
import dev.olivine.cluster.bus.CallRefusedException;
import dev.olivine.cluster.bus.CallType;
import dev.olivine.cluster.bus.ClusterBus;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.config.SettingsException;

import org.apache.ratis.conf.Parameters;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/**
 * Carries one group's Raft calls over the {@link ClusterBus}. Ratis's own transports each lack
 * something that the Raft port needs; docs/operate/cluster.md says what.
 */
public final class RaftTransport implements ServerFactory, RaftServerRpc {
    private static final String PARAMETER = RaftTransport.class.getName();

    /** For the last piece of a snapshot, which is answered once the whole file is synced. */
    private static final Duration SNAPSHOT_PATIENCE = Duration.ofSeconds(60);

    /** Ratis would try a snapshot again at once, and spin while a follower is down. */
    private static final Duration PAUSE_AFTER_SNAPSHOT_FAILS = Duration.ofMillis(250);

    /**
     * How long the answer of a follower is kept from Ratis if the other was first. No commit needs
     * it, and the next call then carries several entries for the price of one sync. A call that was
     * nearly full gets no rest, which would only put the follower further behind.
     */
    private static final Duration REST = Duration.ofMillis(20);

    /** What Ratis makes from a class's name, to ask it for the transport. */
    public static final class Type implements RpcType {
        @Override
        public String name() {
            return Type.class.getName();
        }

        @Override
        public RpcFactory newFactory(Parameters parameters) {
            return parameters.get(PARAMETER, RaftTransport.class);
        }
    }

    private final int group;
    private final ClusterMember self;
    private final ReplicatedStateMachine machine;
    private final ClusterBus bus;
    private final Duration patience;
    private final Map<RaftPeerId, ClusterMember> peers = new ConcurrentHashMap<>();
    private final Followers followers;
    private final FollowerBackpressure intake = new FollowerBackpressure();
    private volatile boolean admitted;

    RaftTransport(
            int group,
            ReplicatedStateMachine machine,
            ClusterMember self,
            ClusterBus bus,
            ClusterTimeouts timing) {
        this.group = group;
        this.self = self;
        this.machine = machine;
        this.bus = bus;
        this.patience = timing.call();
        this.followers = new Followers(timing);
    }

    /** The address is the one that clients know, and is only resolved when it is dialled. */
    static RaftPeer peerOf(ClusterMember member) {
        return RaftPeer.newBuilder()
                .setId(member.id())
                .setAddress(member.address().toString())
                .build();
    }

    static ClusterMember memberOf(RaftPeer peer) {
        try {
            return new ClusterMember(
                    peer.getId().toString(), ClusterSettings.parseNode(peer.getAddress()));
        } catch (SettingsException e) {
            throw new IllegalStateException("a Raft log holds an address that no node has", e);
        }
    }

    void admit() {
        admitted = true;
    }

    Parameters asParameters() {
        Parameters parameters = new Parameters();
        parameters.put(PARAMETER, this, RaftTransport.class);
        return parameters;
    }

    Followers followers() {
        return followers;
    }

    /**
     * Has a server answer a call. Calls take turns: Ratis checks a leader's term and appends its
     * entries in two steps, and no vote must come between them.
     */
    synchronized byte[] answer(BusFrame call, RaftServer server) throws IOException {
        MessageLite answer =
                switch (call.topic()) {
                    case APPEND -> {
                        CodedInputStream body =
                                UnsafeByteOperations.unsafeWrap(call.body()).newCodedInput();
                        body.enableAliasing(true); // The entries stay in the frame, uncopied.
                        var request = AppendEntriesRequestProto.parseFrom(body);
                        checkAddressee(request.getServerRequest());
                        yield intake.append(request, server, machine.replica());
                    }
                    case VOTE -> {
                        var request = RequestVoteRequestProto.parseFrom(call.body());
                        checkAddressee(request.getServerRequest());
                        guard().checkVoteFor(TermIndex.valueOf(request.getCandidateLastEntry()));
                        var vote = server.requestVote(request);
                        machine.directory().syncNames();
                        yield vote;
                    }
                    case START_ELECTION -> {
                        var request = StartLeaderElectionRequestProto.parseFrom(call.body());
                        checkAddressee(request.getServerRequest());
                        guard().checkCandidacy();
                        yield server.startLeaderElection(request);
                    }
                    case SNAPSHOT -> {
                        var request = InstallSnapshotRequestProto.parseFrom(call.body());
                        checkAddressee(request.getServerRequest());
                        yield machine.receive(request, server);
                    }
                    default -> throw new CallRefusedException("Raft has no call " + call.topic());
                };
        return answer.toByteArray();
    }

    @Override
    public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request)
            throws IOException {
        var reply =
                AppendEntriesReplyProto.parseFrom(
                        call(CallType.APPEND, request.getServerRequest(), request, patience));
        int count = request.getEntriesCount();
        if (reply.getResult() == AppendEntriesReplyProto.AppendResult.INCONSISTENCY) {
            followers.noteMismatch(request, reply.getNextIndex());
        } else if (count > 0
                && request.getSerializedSize() < RatisSettings.MAX_ENTRY_BYTES / 2
                && followers.anyHas(request.getEntries(count - 1).getIndex())) {
            LockSupport.parkNanos(REST.toNanos());
        } else if (count == 0
                && request.hasPreviousLog()
                && reply.getResult() == AppendEntriesReplyProto.AppendResult.SUCCESS) {
            followers.noteMatch(request);
        }
        return reply;
    }

    @Override
    public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
        guard().checkCandidacy();
        if (!request.getPreVote()) {
            machine.directory().syncNames();
        }
        // A leader tells a candidate that the group has left out to shut down. That may come before
        // the plan which says so, and would pass for a fault. The plan alone ends a seat.
        return RequestVoteReplyProto.newBuilder()
                .mergeFrom(call(CallType.VOTE, request.getServerRequest(), request, patience))
                .setShouldShutdown(false)
                .build();
    }

    @Override
    public StartLeaderElectionReplyProto startLeaderElection(
            StartLeaderElectionRequestProto request) throws IOException {
        return StartLeaderElectionReplyProto.parseFrom(
                call(CallType.START_ELECTION, request.getServerRequest(), request, patience));
    }

    @Override
    public InstallSnapshotReplyProto installSnapshot(InstallSnapshotRequestProto request)
            throws IOException {
        try {
            return InstallSnapshotReplyProto.parseFrom(
                    call(
                            CallType.SNAPSHOT,
                            request.getServerRequest(),
                            request,
                            request.getSnapshotChunk().getDone() ? SNAPSHOT_PATIENCE : patience));
        } catch (IOException e) {
            LockSupport.parkNanos(PAUSE_AFTER_SNAPSHOT_FAILS.toNanos());
            throw e;
        }
    }

    @Override
    public void addRaftPeers(Collection<RaftPeer> added) {
        added.forEach(peer -> peers.put(peer.getId(), memberOf(peer)));
    }

    @Override
    public LogAppender newLogAppender(
            RaftServer.Division server, LeaderState state, FollowerInfo follower) {
        LogAppender appender = LogAppender.newLogAppenderDefault(server, state, follower);
        followers.add(appender);
        return appender;
    }

    @Override
    public RaftServerRpc newRaftServerRpc(RaftServer server) {
        return this;
    }

    @Override
    public RpcType getRpcType() {
        return new Type();
    }

    @Override
    public InetSocketAddress getInetSocketAddress() {
        return InetSocketAddress.createUnresolved(self.address().host(), self.address().port());
    }

    // The connections are the switchboard's, which opens, mends and closes them.

    @Override
    public void start() {}

    @Override
    public void handleException(RaftPeerId peer, Exception failure, boolean reconnect) {}

    @Override
    public void close() {}

    private VoteGuard guard() {
        return machine.replica().guard();
    }

    private byte[] call(
            CallType topic, RaftRpcRequestProto header, MessageLite request, Duration limit)
            throws IOException {
        if (!admitted) {
            throw new IOException("this seat is not yet on record");
        }
        ClusterMember peer =
                Objects.requireNonNull(peers.get(RaftPeerId.valueOf(header.getReplyId())));
        return bus.call(peer.address(), new BusFrame(topic, group, request.toByteArray()), limit);
    }

    /** An emptied node has its old address, and must not vote or acknowledge in its old name. */
    private void checkAddressee(RaftRpcRequestProto header) throws CallRefusedException {
        if (!header.getReplyId().toStringUtf8().equals(self.id())) {
            throw new CallRefusedException("another node is at this address now");
        }
    }
}
