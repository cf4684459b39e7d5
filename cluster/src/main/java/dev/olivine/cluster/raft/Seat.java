package dev.olivine.cluster.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.cluster.link.Frame;
import dev.olivine.cluster.link.Switchboard;
import dev.olivine.cluster.plan.Member;
import dev.olivine.cluster.plan.Plan;
import dev.olivine.cluster.plan.Planner;
import dev.olivine.persistence.disk.Disk;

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
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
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

/** This node's place in one group: a Ratis server of its own, with a directory of its own. */
public final class Seat implements Closeable {
    /** The most that {@link #submit} takes, which leaves room for Ratis's own fields. */
    public static final int MAX_ENTRY_BYTES = Tuning.MAX_ENTRY_BYTES - 4096;

    /** What all the seats of a node share. */
    public record Site(Member self, Switchboard switchboard, Timing timing) {}

    private final int group;
    private final Timing timing;
    private final Machine machine;
    private final Transport transport;
    private final RaftGroupId groupId;
    private final RaftServer server;
    private final RaftServer.Division division;
    private final ClientId client = ClientId.randomId();
    private final AtomicLong calls = new AtomicLong();

    /** Prepares the seat that a plan gives or gave this node. */
    public Seat(Site site, Plan plan, int group, Path directory, Machine machine)
            throws IOException {
        this.group = group;
        this.timing = site.timing();
        this.machine = machine;
        this.transport =
                new Transport(group, machine, site.self(), site.switchboard(), timing.call());
        this.groupId =
                RaftGroupId.valueOf(
                        UUID.nameUUIDFromBytes((plan.cluster() + " " + group).getBytes(UTF_8)));
        // Who votes until the log says otherwise. A later node knows of nobody, and waits to be
        // led.
        List<Member> first = Planner.firstKeepers(plan.founders(), plan.groups(), group);
        List<RaftPeer> voters = first.contains(site.self()) ? peersOf(first) : List.of();
        this.server =
                RaftServer.newBuilder()
                        .setServerId(RaftPeerId.valueOf(site.self().id()))
                        .setGroup(RaftGroup.valueOf(groupId, voters))
                        .setOption(RaftStorage.StartupOption.RECOVER)
                        .setStateMachine(machine)
                        .setProperties(
                                Tuning.of(
                                        directory,
                                        timing,
                                        plan.keepers(group).getFirst().equals(site.self())))
                        .setParameters(transport.asParameters())
                        .build();
        this.division = server.getDivision(groupId);
    }

    /** Whether a directory holds what a seat has stored. */
    public static boolean isStoredIn(Disk disk, Path directory) throws IOException {
        for (String name : disk.list(directory)) {
            if (disk.exists(directory.resolve(name, "current", "raft-meta"))) {
                return true;
            }
        }
        return false;
    }

    /** Loads the snapshot and opens the log. */
    public void start() throws IOException {
        machine.sitIn(this);
        try {
            server.start();
        } catch (RuntimeException e) {
            Throwable cause =
                    Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                            .toList()
                            .getLast();
            throw new IOException(cause.getMessage(), e);
        }
        machine.syncVote();
        if (division.getRaftLog().getStartIndex() > machine.snapshotIndex() + 1) {
            throw new IOException("the snapshot that its log follows is missing");
        }
    }

    /** Lets it call the other voters. */
    public void admit() {
        transport.admit();
    }

    public int group() {
        return group;
    }

    public Machine machine() {
        return machine;
    }

    public byte[] answer(Frame call) throws IOException {
        return transport.answer(call, server);
    }

    /** False once Ratis has closed it: after a fault, or when its own log has left it out. */
    public boolean isOpen() {
        return division.getInfo().isAlive();
    }

    public long term() {
        return division.getInfo().getCurrentTerm();
    }

    /** Whether this node leads in a term, and has applied all that earlier terms committed. */
    public boolean leadsIn(long term) {
        return division.getInfo().isLeaderReady() && term() == term;
    }

    /** Whether Ratis takes this node for the leader. */
    public boolean leads() {
        return division.getInfo().isLeaderReady();
    }

    public long commitIndex() {
        return division.getRaftLog().getLastCommittedIndex();
    }

    public long appliedIndex() {
        return machine.getLastAppliedTermIndex().getIndex();
    }

    public LogEntryProto entry(long index) throws IOException {
        LogEntryProto entry = division.getRaftLog().get(index);
        if (entry == null) {
            throw new IOException("the log of " + Plan.nameOf(group) + " lacks entry " + index);
        }
        return entry;
    }

    /** A leader must call it every tick: see {@link LogCache}. */
    public void trimLogCache() {
        LogCache.trim(division.getRaftLog());
    }

    /** The voters as this node knows them, and the index of the entry that named them. */
    public Voters voters() {
        RaftConfiguration known = division.getRaftConf();
        boolean settled =
                known.getPreviousPeers().isEmpty() && known.getLogEntryIndex() <= commitIndex();
        return new Voters(
                known.getLogEntryIndex(),
                settled
                        ? known.getCurrentPeers().stream().map(Transport::memberOf).toList()
                        : List.of());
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
        // Not through the server, which would hand it to another thread and wait for that.
        return attempt(
                () ->
                        ((RaftClientAsynchronousProtocol) division)
                                .submitClientRequestAsync(request));
    }

    /** Has another voter elected. With null, only steps down. */
    public CompletableFuture<Message> transferTo(@Nullable Member next) {
        return attempt(
                () ->
                        server.transferLeadershipAsync(
                                new TransferLeadershipRequest(
                                        client,
                                        server.getId(),
                                        groupId,
                                        calls.incrementAndGet(),
                                        next == null ? null : RaftPeerId.valueOf(next.id()),
                                        timing.silence().toMillis())));
    }

    /** Brings any new node up to date, and then changes the voters by joint consensus. */
    public CompletableFuture<Message> changeVoters(List<Member> voters) {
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

    /** Wakes the threads that feed the followers. Ratis can miss the signal for a new entry. */
    public void prodFollowers() {
        transport.appenders().forEach(LogAppender::notifyLogAppender);
    }

    /** Tells the followers what is committed, which would otherwise wait for the next heartbeat. */
    public void announceCommit() {
        transport.appenders().forEach(LogAppender::triggerHeartbeat);
    }

    /** How many followers have synced the log up to an index. */
    public long followersAt(long index) {
        return followers().filter(follower -> follower.getMatchIndex() >= index).count();
    }

    /** Whether a follower has the log up to an index, and still answers. */
    public boolean isFollowedBy(Member node, long index) {
        return followers()
                .anyMatch(
                        follower ->
                                follower.getId().toString().equals(node.id())
                                        && follower.getMatchIndex() >= index
                                        && follower.getLastRpcResponseTime().elapsedTimeMs()
                                                < timing.election().toMillis());
    }

    /** The last entry that every follower which still answers has. */
    long slowestFollower() {
        return followers()
                .filter(
                        follower ->
                                follower.getLastRpcResponseTime().elapsedTimeMs()
                                        < timing.call().toMillis())
                .mapToLong(FollowerInfo::getMatchIndex)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** Deletes the segments that end at or before an index. */
    void purge(long index) {
        var _ = division.getRaftLog().purge(index);
    }

    @Override
    public void close() throws IOException {
        division.close(); // The server would not wait for it.
        server.close();
    }

    private Stream<FollowerInfo> followers() {
        return transport.appenders().map(LogAppender::getFollower);
    }

    private static List<RaftPeer> peersOf(List<Member> members) {
        return members.stream().map(Transport::peerOf).toList();
    }

    /** Ratis fails a request in three ways, which become one. */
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
