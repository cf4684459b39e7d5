package dev.olivine.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.cluster.link.Switchboard;
import dev.olivine.cluster.plan.Member;
import dev.olivine.persistence.disk.SystemDisk;
import dev.olivine.server.network.Listener;
import dev.olivine.server.settings.Catalog;
import dev.olivine.server.settings.ClusterSettings;
import dev.olivine.server.settings.CommandLine;
import dev.olivine.server.settings.Settings;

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
class TransportTest {
    /** It happens to a node that was down while a group moved, if it is slow to load the rest. */
    @Test
    void aCandidateThatItsGroupHasLeftOutIsRefusedButNotShutDown(@TempDir Path directory)
            throws Exception {
        Settings settings = CommandLine.parse(List.of("--bind", "127.0.0.1", "--port", "0"));
        Listener port = new Listener(settings, Catalog.PORT, 0);
        int listed = port.sockets().getFirst().getLocalPort() - ClusterSettings.RAFT_PORT_OFFSET;
        Member leader = new Member("leader", ClusterSettings.parseNode("127.0.0.1:" + listed));
        Member self = new Member("self", leader.address());
        var refusal = RequestVoteReplyProto.newBuilder().setTerm(7).build();
        try (Switchboard switchboard = new Switchboard(port, null, "", new Random(1));
                var candidate = new ScriptedFollower(new SystemDisk(), directory)) {
            switchboard.serve(
                    _ -> refusal.toBuilder().setShouldShutdown(true).build().toByteArray());
            Transport transport =
                    new Transport(
                            0,
                            candidate.seat.machine(),
                            self,
                            switchboard,
                            new Timing(Duration.ofMinutes(1)));
            transport.addRaftPeers(List.of(Transport.peerOf(leader)));
            transport.admit();
            var header =
                    RaftRpcRequestProto.newBuilder()
                            .setReplyId(ByteString.copyFromUtf8(leader.id()));
            var request =
                    RequestVoteRequestProto.newBuilder().setPreVote(true).setServerRequest(header);

            assertThat(transport.requestVote(request.build())).isEqualTo(refusal);
        }
    }
}
