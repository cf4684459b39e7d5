package dev.olivine.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.cluster.link.Frame;
import dev.olivine.cluster.link.Topic;
import dev.olivine.cluster.plan.Member;
import dev.olivine.cluster.plan.Plan;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.FileOutput;
import dev.olivine.server.settings.Endpoint;

import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.FileChunkProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.apache.ratis.util.MD5FileUtil;
import org.apache.ratis.util.ProtoUtils;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** A real seat whose leader is the test. Its state is the text of its entries, joined. */
final class ScriptedFollower implements AutoCloseable {
    private static final List<Member> NODES = List.of(member(1), member(2), member(3));
    private static final Plan PLAN = plan();
    private static final long LEADER_TERM = 2;

    final Seat seat;
    private final TextMachine machine;
    private final CompletableFuture<Throwable> fault = new CompletableFuture<>();

    ScriptedFollower(Disk disk, Path directory) throws IOException {
        machine = new TextMachine(disk);
        var site = new Seat.Site(NODES.get(1), null, new Timing(Duration.ofHours(1)));
        seat = new Seat(site, PLAN, 0, directory, machine);
        seat.start();
    }

    /** Sends the entries of a log from an index on, and says how far it is committed. */
    AppendEntriesReplyProto append(List<LogEntryProto> log, int from, long commit)
            throws IOException {
        var request =
                AppendEntriesRequestProto.newBuilder()
                        .setServerRequest(header())
                        .setLeaderTerm(LEADER_TERM)
                        .setLeaderCommit(commit)
                        .addAllEntries(log.subList(from, log.size()));
        if (from > 0) {
            request.setPreviousLog(TermIndex.valueOf(log.get(from - 1)).toProto());
        }
        return AppendEntriesReplyProto.parseFrom(call(Topic.APPEND, request.build()));
    }

    /** Sends the snapshot of a log in three pieces. */
    void install(List<LogEntryProto> log) throws IOException {
        ByteString file = ByteString.copyFromUtf8(textOf(log));
        byte[] digest = MD5FileUtil.newMD5().digest(file.toByteArray());
        for (int piece = 0; piece < 3; piece++) {
            int offset = file.size() * piece / 3;
            var chunk =
                    FileChunkProto.newBuilder()
                            .setOffset(offset)
                            .setData(file.substring(offset, file.size() * (piece + 1) / 3))
                            .setFileDigest(ByteString.copyFrom(digest));
            var request =
                    InstallSnapshotRequestProto.newBuilder()
                            .setServerRequest(header())
                            .setLeaderTerm(LEADER_TERM);
            request.getSnapshotChunkBuilder()
                    .setRequestId("transfer")
                    .setRequestIndex(piece)
                    .setTermIndex(TermIndex.valueOf(log.getLast()).toProto())
                    .addFileChunks(chunk)
                    .setDone(piece == 2);
            var reply = InstallSnapshotReplyProto.parseFrom(call(Topic.SNAPSHOT, request.build()));
            assertThat(reply.getResult()).isEqualTo(InstallSnapshotResult.SUCCESS);
        }
    }

    /** Writes a snapshot of what it has applied. */
    void compact() throws IOException {
        try (FileOutput out = new FileOutput(machine.disk.create(machine.draftFile()))) {
            out.write(machine.text.getBytes(UTF_8));
            out.sync();
        }
        machine.publish(machine.getLastAppliedTermIndex());
    }

    /** Waits until it has applied a log, and asserts that its state is that log's. */
    void awaitApplied(List<LogEntryProto> log) {
        long deadline = System.nanoTime() + Duration.ofSeconds(40).toNanos();
        while (seat.appliedIndex() < log.size() - 1
                && !fault.isDone()
                && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(Duration.ofMillis(1).toNanos());
        }
        assertThat(fault).isNotDone();
        assertThat(machine.text).isEqualTo(textOf(log));
    }

    @Override
    public void close() throws IOException {
        seat.close();
    }

    private byte[] call(Topic topic, MessageLite request) throws IOException {
        return seat.answer(new Frame(topic, 0, request.toByteArray()));
    }

    private RaftRpcRequestProto header() {
        return RaftRpcRequestProto.newBuilder()
                .setRequestorId(ByteString.copyFromUtf8(NODES.getFirst().id()))
                .setReplyId(ByteString.copyFromUtf8(NODES.get(1).id()))
                .setRaftGroupId(ProtoUtils.toRaftGroupIdProtoBuilder(machine.getGroupId()))
                .build();
    }

    private static String textOf(List<LogEntryProto> log) {
        return log.stream()
                .map(entry -> entry.getStateMachineLogEntry().getLogData().toStringUtf8())
                .collect(Collectors.joining());
    }

    private static Member member(int number) {
        return new Member("node" + number, new Endpoint("127.0.0.1", number));
    }

    private static Plan plan() {
        List<String> ids = NODES.stream().map(Member::id).toList();
        var seats = new TreeMap<>(Map.of(0, ids, Plan.REGISTRY, ids));
        return new Plan("test", 1, NODES, seats, NODES, Set.of(), Set.of(), List.of());
    }

    private final class TextMachine extends Machine {
        volatile String text = "";

        TextMachine(Disk disk) {
            super(disk, fault::complete);
        }

        @Override
        protected void restore(Path snapshot, TermIndex at) throws IOException {
            text = snapshot == null ? "" : Files.readString(snapshot);
        }

        @Override
        protected Message apply(TermIndex at, ByteString data) {
            text = text.concat(data.toStringUtf8());
            return Message.EMPTY;
        }
    }
}
