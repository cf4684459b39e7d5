package dev.olivine.cluster.group;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.cluster.bus.BusFrame;
import dev.olivine.cluster.bus.CallType;
import dev.olivine.cluster.node.SampleCluster;
import dev.olivine.cluster.raft.ClusterTimeouts;
import dev.olivine.cluster.raft.RaftReplica;
import dev.olivine.cluster.store.ReplicaDirectory;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.SystemDisk;
import dev.olivine.server.ClusterNode;
import dev.olivine.server.Environment;
import dev.olivine.server.OfflineNodeTools;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.file.CommandLine;

import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.ProtoUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Saves a real follower whose leader, played by the test, has gone. */
@Timeout(120)
class GroupSaverTest implements ClusterNode.NodeFactory, ClusterNode.Directory {
    private static final long TERM = 2;
    private static final ClusterTimeouts TIMEOUTS = new ClusterTimeouts(Duration.ofHours(1));

    private final SlotGroups groups = new SlotGroups();
    private final GroupSaver saver = new GroupSaver(groups, _ -> OptionalLong.empty(), TIMEOUTS);
    private final Disk disk = new SystemDisk();
    @TempDir private Path directory;
    private Settings settings;
    private OfflineNodeTools tools;
    private ClusterNode.Host host;
    private SlotGroup group;

    @BeforeEach
    void start() throws Exception {
        settings = CommandLine.parse(List.of("--dir", directory.toString()));
        tools = new OfflineNodeTools(settings, Environment.system(), this, _ -> {});
        var _ = tools.check(false);
        group = new SlotGroup(0, host, disk, groups.positions(), TIMEOUTS, () -> {});
        var node = new RaftReplica.LocalNode(SampleCluster.NODES.get(1), null, TIMEOUTS);
        new RaftReplica(node, SampleCluster.PLAN, 0, directory, group).start();
        groups.put(0, group);
    }

    @AfterEach
    void stop() throws IOException {
        group.replica().close();
        tools.close();
    }

    @Test
    void aSurvivorSavesEntriesThatItNeverSawCommitted() throws IOException {
        appendTwoSets(0);

        assertThat(saver.save(group, false)).isTrue();

        Path saved =
                ReplicaDirectory.findIn(disk, directory)
                        .snapshots()
                        .draftFile()
                        .resolveSibling("sm")
                        .resolve("snapshot.2_1.unconfirmed");
        assertThat(new String(Files.readAllBytes(saved), UTF_8)).contains("key0", "key1");
        assertThat(group.snapshotIndex()).as("what a start would load").isEqualTo(-1);
    }

    @Test
    void aRewriteThatLeavesTheOldLogIsReportedAsFailedUntilOneSucceeds() throws IOException {
        appendTwoSets(1);
        try (Compactor compactor = new Compactor(groups, settings, Environment.system().clock())) {
            compactor.start(
                    saver, new GroupLoader(groups, _ -> false, host), host.engine().keyspace());

            compactor.rewriteAll();
            var _ = compactor.saveAll().join();
            assertThat(group.snapshotIndex()).isEqualTo(1);
            assertThat(compactor.info()).containsEntry("aof_last_bgrewrite_status", "err");

            assertThat(compactor.saveAll().join()).isTrue();
            assertThat(compactor.info())
                    .containsEntry("rdb_last_bgsave_status", "ok")
                    .containsEntry("aof_last_bgrewrite_status", "err");

            groups.put(0, null);
            compactor.rewriteAll();
            assertThat(compactor.saveAll().join()).isTrue();
            assertThat(compactor.info()).containsEntry("aof_last_bgrewrite_status", "ok");
        }
    }

    @Test
    void aBackupOfARunningNodeHasTheKeysThatARewriteMovesOutOfTheLogMeanwhile() throws IOException {
        appendTwoSets(1);
        GroupSaver withLeader = new GroupSaver(groups, _ -> OptionalLong.of(1), TIMEOUTS);
        Disk racing =
                (Disk)
                        Proxy.newProxyInstance(
                                Disk.class.getClassLoader(),
                                new Class<?>[] {Disk.class},
                                (_, method, arguments) -> {
                                    if (method.getName().equals("list")
                                            && ((Path) arguments[0]).endsWith("current")
                                            && group.snapshotIndex() < 0) {
                                        assertThat(withLeader.save(group, true)).isTrue();
                                    }
                                    return method.invoke(disk, arguments);
                                });
        var _ = tools.check(false); // The backup gets a keyspace of its own.

        try (StoredGroup stored = new StoredGroup(0, host)) {
            stored.load(racing, ReplicaDirectory.findIn(racing, directory));
            assertThat(group.snapshotIndex()).isOne();
            assertThat(stored.keys()).isEqualTo(2);
        }
    }

    private void appendTwoSets(long commitIndex) throws IOException {
        var request =
                AppendEntriesRequestProto.newBuilder()
                        .setLeaderTerm(TERM)
                        .setLeaderCommit(commitIndex)
                        .setServerRequest(
                                RaftRpcRequestProto.newBuilder()
                                        .setRequestorId(ByteString.copyFromUtf8("node0"))
                                        .setReplyId(ByteString.copyFromUtf8("node1"))
                                        .setRaftGroupId(
                                                ProtoUtils.toRaftGroupIdProtoBuilder(
                                                        group.getGroupId())));
        for (int index = 0; index < 2; index++) {
            byte[] set =
                    "*3\r\n$3\r\nSET\r\n$4\r\nkey%d\r\n$1\r\nv\r\n"
                            .formatted(index)
                            .getBytes(UTF_8);
            ByteBuffer chunk =
                    ByteBuffer.allocate(128).position(BatchEntry.HEADER_BYTES).put(set).flip();
            var data =
                    StateMachineLogEntryProto.newBuilder()
                            .setClientId(ByteString.copyFrom(new byte[16]))
                            .setCallId(index)
                            .setLogData(BatchEntry.seal(chunk, TERM, index, true));
            request.addEntries(
                    LogEntryProto.newBuilder()
                            .setTerm(TERM)
                            .setIndex(index)
                            .setStateMachineLogEntry(data));
        }
        group.replica().answer(new BusFrame(CallType.APPEND, 0, request.build().toByteArray()));
        while (group.replica().appliedIndex() < commitIndex
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(Duration.ofMillis(1).toNanos());
        }
    }

    // The offline tools are the one way to get a server's parts without running it.

    @Override
    public ClusterNode.Directory read(
            Settings unused, Disk files, ClusterNode.Host parts, Consumer<String> report) {
        host = parts;
        return this;
    }

    @Override
    public ClusterNode create(Settings unused, Environment environment) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean check(boolean repair) {
        return true;
    }

    @Override
    public boolean restore(Path dump, long nowMillis) {
        throw new UnsupportedOperationException();
    }
}
