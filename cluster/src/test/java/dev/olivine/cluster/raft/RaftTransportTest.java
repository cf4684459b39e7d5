package dev.olivine.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.cluster.bus.ClusterBus;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.persistence.disk.SystemDisk;
import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.file.CommandLine;
import dev.olivine.server.frontend.network.TcpListener;

import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;

/** Against a Raft port that gives set answers. */
class RaftTransportTest {
    /** It happens to a node that was down while a group moved, if it is slow to load the rest. */
    @Test
    void aCandidateThatItsGroupHasLeftOutIsRefusedButNotShutDown(@TempDir Path directory)
            throws Exception {
        Settings settings = CommandLine.parse(List.of("--bind", "127.0.0.1", "--port", "0"));
        TcpListener port = new TcpListener(settings, SettingCatalog.PORT, 0);
        int listed = port.sockets().getFirst().getLocalPort() - ClusterSettings.RAFT_PORT_OFFSET;
        ClusterMember leader =
                new ClusterMember("leader", ClusterSettings.parseNode("127.0.0.1:" + listed));
        ClusterMember self = new ClusterMember("self", leader.address());
        var refusal = RequestVoteReplyProto.newBuilder().setTerm(7).build();
        try (ClusterBus bus = new ClusterBus(port, null, "", new Random(1));
                var candidate = new ScriptedFollower(new SystemDisk(), directory)) {
            bus.serve(_ -> refusal.toBuilder().setShouldShutdown(true).build().toByteArray());
            RaftTransport transport =
                    new RaftTransport(
                            0,
                            candidate.replica.machine(),
                            self,
                            bus,
                            new ClusterTimeouts(Duration.ofMinutes(1)));
            transport.addRaftPeers(List.of(RaftTransport.peerOf(leader)));
            transport.allowCalls();
            var header =
                    RaftRpcRequestProto.newBuilder()
                            .setReplyId(ByteString.copyFromUtf8(leader.id()));
            var request =
                    RequestVoteRequestProto.newBuilder().setPreVote(true).setServerRequest(header);

            assertThat(transport.requestVote(request.build())).isEqualTo(refusal);
        }
    }
}
