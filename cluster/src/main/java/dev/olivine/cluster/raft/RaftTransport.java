package dev.olivine.cluster.raft;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.cluster.bus.BusFrame;
import dev.olivine.cluster.bus.CallRefusedException;
import dev.olivine.cluster.bus.CallType;
import dev.olivine.cluster.bus.ClusterBus;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.config.value.SettingsException;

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

    /** The timeout of a snapshot's last chunk, which is answered once the whole file is synced. */
    private static final Duration LAST_CHUNK_TIMEOUT = Duration.ofSeconds(60);

    /** Ratis would try a snapshot again at once, and spin while a follower is down. */
    private static final Duration PAUSE_AFTER_SNAPSHOT_FAILS = Duration.ofMillis(250);

    /**
     * How long the slower follower's answer is withheld from Ratis. No commit needs it, and the
     * next call then carries several entries for the price of one sync. The answer to a large call
     * is not delayed, because that follower is behind already.
     */
    private static final Duration SLOW_FOLLOWER_DELAY = Duration.ofMillis(20);

    /** Ratis instantiates this class by name, and asks it for the transport. */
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
    private final Duration timeout;
    private final Map<RaftPeerId, ClusterMember> peers = new ConcurrentHashMap<>();
    private final Followers followers;

    @GuardedBy("this")
    private final FollowerBackpressure backpressure = new FollowerBackpressure();

    private volatile boolean callsAllowed;

    RaftTransport(
            int group,
            ReplicatedStateMachine machine,
            ClusterMember self,
            ClusterBus bus,
            ClusterTimeouts timeouts) {
        this.group = group;
        this.self = self;
        this.machine = machine;
        this.bus = bus;
        this.timeout = timeouts.call();
        this.followers = new Followers(timeouts);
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

    void allowCalls() {
        callsAllowed = true;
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
     * Passes an incoming call to Ratis. Calls run one at a time, because Ratis checks a leader's
     * term and appends its entries in two steps, and no vote must come between them.
     */
    synchronized byte[] answer(BusFrame call, RaftServer server) throws IOException {
        MessageLite answer =
                switch (call.type()) {
                    case APPEND -> {
                        CodedInputStream body =
                                UnsafeByteOperations.unsafeWrap(call.body()).newCodedInput();
                        body.enableAliasing(true); // The entries stay in the frame, uncopied.
                        var request = AppendEntriesRequestProto.parseFrom(body);
                        checkAddressee(request.getServerRequest());
                        yield backpressure.append(request, server, machine.replica());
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
                    default -> throw new CallRefusedException("Raft has no call " + call.type());
                };
        return answer.toByteArray();
    }

    @Override
    public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request)
            throws IOException {
        var reply =
                AppendEntriesReplyProto.parseFrom(
                        call(CallType.APPEND, request.getServerRequest(), request, timeout));
        int count = request.getEntriesCount();
        if (reply.getResult() == AppendEntriesReplyProto.AppendResult.INCONSISTENCY) {
            followers.noteMismatch(request, reply.getNextIndex());
        } else if (count > 0
                && request.getSerializedSize() < RatisSettings.MAX_ENTRY_BYTES / 2
                && followers.anyHas(request.getEntries(count - 1).getIndex())) {
            LockSupport.parkNanos(SLOW_FOLLOWER_DELAY.toNanos());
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
        // the plan which says so, and would look like a fault. Only the plan removes a replica.
        return RequestVoteReplyProto.newBuilder()
                .mergeFrom(call(CallType.VOTE, request.getServerRequest(), request, timeout))
                .setShouldShutdown(false)
                .build();
    }

    @Override
    public StartLeaderElectionReplyProto startLeaderElection(
            StartLeaderElectionRequestProto request) throws IOException {
        return StartLeaderElectionReplyProto.parseFrom(
                call(CallType.START_ELECTION, request.getServerRequest(), request, timeout));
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
                            request.getSnapshotChunk().getDone() ? LAST_CHUNK_TIMEOUT : timeout));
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

    // The ClusterBus opens, reopens and closes the connections, so these have nothing to do.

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
            CallType type, RaftRpcRequestProto header, MessageLite request, Duration limit)
            throws IOException {
        if (!callsAllowed) {
            throw new IOException("this replica is not yet recorded in the node file");
        }
        ClusterMember peer =
                Objects.requireNonNull(peers.get(RaftPeerId.valueOf(header.getReplyId())));
        return bus.call(peer.address(), new BusFrame(type, group, request.toByteArray()), limit);
    }

    /** An emptied node has its old address, and must not vote or acknowledge in its old name. */
    private void checkAddressee(RaftRpcRequestProto header) throws CallRefusedException {
        if (!header.getReplyId().toStringUtf8().equals(self.id())) {
            throw new CallRefusedException("another node is at this address now");
        }
    }
}
