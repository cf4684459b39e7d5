package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("peer")
@ExtendWith(Fixtures.class)
class PeerFunctionsIT {
    private static final String LIBRARY =
            "#!lua name=a\nredis.register_function('f', function() return 7 end) --"
                    + "x".repeat(99);

    @Test
    void aLibraryGoesFromValkeyToOlivineAndOnToBothPeersByPayloadAndByLog(Sandbox sandbox) {
        ServerProcess valkey = sandbox.start(Peer.VALKEY);
        valkey.connect().call("FUNCTION", "LOAD", LIBRARY);
        String theirs = valkey.connect().call("FUNCTION", "DUMP").text();
        valkey.kill();

        ServerProcess olivine = sandbox.start();
        Client client = olivine.connect();
        client.call("FUNCTION", "RESTORE", theirs);
        client.expect("FCALL f 0 => :7");
        assertThat(client.attempt("FUNCTION", "RESTORE", theirs).text()).contains("already exists");
        String ours = client.call("FUNCTION", "DUMP").text();
        olivine.kill();

        for (Peer peer : new Peer[] {Peer.VALKEY, Peer.REDIS}) {
            ServerProcess server = sandbox.start(peer, "--appendonly", "yes");
            Client other = server.connect();
            other.expect("FCALL f 0 => :7");
            other.call("FUNCTION", "RESTORE", ours, "FLUSH");
            other.expect("FCALL f 0 => :7");
            server.kill();
        }
    }
}
