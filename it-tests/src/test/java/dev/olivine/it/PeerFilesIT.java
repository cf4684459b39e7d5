package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Contents;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Rewrites;
import dev.olivine.it.harness.Sample;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.util.function.Supplier;

/** Whoever leaves Olivine can take the data along. */
@Tag("peer")
@ExtendWith(Fixtures.class)
class PeerFilesIT {
    @ParameterizedTest
    @EnumSource(Peer.class)
    void peerServesTheSameDataFromOurLog(Peer peer, Sandbox sandbox) {
        ServerProcess olivine = sandbox.start();
        Sample.writeTo(olivine);
        Rewrites.rewrite(olivine.connect());
        Sample.writeTo(olivine);
        assertHandsOver(olivine, () -> sandbox.start(peer, "--appendonly", "yes"));
    }

    @ParameterizedTest
    @EnumSource(Peer.class)
    void peerServesTheSameDataFromOurSnapshot(Peer peer, Sandbox sandbox) {
        ServerProcess olivine = sandbox.start("--appendonly", "no");
        Sample.writePortablePartTo(olivine);
        assertHandsOver(olivine, () -> sandbox.start(peer));
    }

    @Test
    void valkeyReadsTheDeadlinesOfFieldsFromOurSnapshot(Sandbox sandbox) {
        ServerProcess olivine = sandbox.start("--appendonly", "no");
        Sample.writeTo(olivine);
        assertHandsOver(olivine, () -> sandbox.start(Peer.VALKEY));
    }

    @ParameterizedTest
    @EnumSource(Peer.class)
    void theDirectoryGoesToAPeerAndComesBackWithWhatThatAdded(Peer peer, Sandbox sandbox) {
        ServerProcess olivine = sandbox.start();
        olivine.connect().expect("HSETEX lease EX 100000 FIELDS 1 f v => :1");
        Rewrites.rewrite(olivine.connect());
        olivine.stop();
        ServerProcess other = sandbox.start(peer, "--appendonly", "yes");
        other.connect().expect("HSET lease added yes => :1");
        assertHandsOver(other, sandbox::start);
    }

    private static void assertHandsOver(ServerProcess olivine, Supplier<ServerProcess> successor) {
        var before = Contents.of(olivine);
        olivine.stop();
        assertThat(Contents.of(successor.get()))
                .isNotEmpty()
                .containsExactlyInAnyOrderEntriesOf(before);
    }
}
