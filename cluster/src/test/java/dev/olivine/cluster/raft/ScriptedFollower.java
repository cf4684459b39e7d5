package dev.olivine.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.cluster.bus.BusFrame;
import dev.olivine.cluster.bus.CallType;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.FileOutput;
import dev.olivine.server.config.value.Endpoint;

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

/** A real replica whose leader is the test. Its state is the text of its entries, joined. */
final class ScriptedFollower implements AutoCloseable {
    private static final List<ClusterMember> NODES = List.of(member(1), member(2), member(3));
    private static final ClusterPlan PLAN = plan();
    private static final long LEADER_TERM = 2;

    final RaftReplica replica;
    private final TextMachine machine;
    private final CompletableFuture<Throwable> fault = new CompletableFuture<>();

    ScriptedFollower(Disk disk, Path directory) throws IOException {
        machine = new TextMachine(disk);
        var localNode =
                new RaftReplica.LocalNode(
                        NODES.get(1), null, new ClusterTimeouts(Duration.ofHours(1)));
        replica = new RaftReplica(localNode, PLAN, 0, directory, machine);
        replica.start();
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
        return AppendEntriesReplyProto.parseFrom(call(CallType.APPEND, request.build()));
    }

    /** Sends the snapshot of a log in three chunks. */
    void install(List<LogEntryProto> log) throws IOException {
        ByteString file = ByteString.copyFromUtf8(textOf(log));
        byte[] digest = MD5FileUtil.newMD5().digest(file.toByteArray());
        for (int chunk = 0; chunk < 3; chunk++) {
            int offset = file.size() * chunk / 3;
            var fileChunk =
                    FileChunkProto.newBuilder()
                            .setOffset(offset)
                            .setData(file.substring(offset, file.size() * (chunk + 1) / 3))
                            .setFileDigest(ByteString.copyFrom(digest));
            var request =
                    InstallSnapshotRequestProto.newBuilder()
                            .setServerRequest(header())
                            .setLeaderTerm(LEADER_TERM);
            request.getSnapshotChunkBuilder()
                    .setRequestId("transfer")
                    .setRequestIndex(chunk)
                    .setTermIndex(TermIndex.valueOf(log.getLast()).toProto())
                    .addFileChunks(fileChunk)
                    .setDone(chunk == 2);
            var reply =
                    InstallSnapshotReplyProto.parseFrom(call(CallType.SNAPSHOT, request.build()));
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
        while (replica.appliedIndex() < log.size() - 1
                && !fault.isDone()
                && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(Duration.ofMillis(1).toNanos());
        }
        assertThat(fault).isNotDone();
        assertThat(machine.text).isEqualTo(textOf(log));
    }

    @Override
    public void close() throws IOException {
        replica.close();
    }

    private byte[] call(CallType type, MessageLite request) throws IOException {
        return replica.answer(new BusFrame(type, 0, request.toByteArray()));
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

    private static ClusterMember member(int number) {
        return new ClusterMember("node" + number, new Endpoint("127.0.0.1", number));
    }

    private static ClusterPlan plan() {
        List<String> ids = NODES.stream().map(ClusterMember::id).toList();
        var assignments = new TreeMap<>(Map.of(0, ids, ClusterPlan.REGISTRY, ids));
        return new ClusterPlan("test", 1, NODES, assignments, NODES, Set.of(), Set.of(), List.of());
    }

    private final class TextMachine extends ReplicatedStateMachine {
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
