package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Every setting of both peers works, is ignored or is refused. Any other name stops the start, so a
 * start on all of them shows that each has one of those verdicts. ManualTest holds the manual to
 * them.
 */
@Tag("peer")
@ExtendWith(Fixtures.class)
class PeerDefaultsIT {
    @ParameterizedTest
    @EnumSource(Peer.class)
    void everySettingStartsAtItsDefault(Peer peer, Sandbox sandbox) {
        String written = sandbox.file("peer.conf", "enable-debug-command yes\n");
        ServerProcess server =
                sandbox.launch(
                                List.of(
                                        peer.tool("server").toString(),
                                        written,
                                        "--bind",
                                        "127.0.0.1"))
                        .start();
        Client client = server.connect();
        // CONFIG GET has the aliases, and the file has the hidden settings too.
        client.call("DEBUG", "CONFIG-REWRITE-FORCE-ALL");
        Map<String, ParsedReply> settings = client.call("CONFIG", "GET", "*").fields();
        server.kill();
        assertThat(settings).hasSizeGreaterThan(200);
        assertThat(Path.of(written)).content().contains("\nkey-load-delay ");

        StringBuilder listed = new StringBuilder();
        settings.forEach((name, value) -> listed.append(name + " \"" + value.text() + "\"\n"));
        Client olivine =
                sandbox.start(written, "--include", sandbox.file("listed.conf", listed.toString()))
                        .connect();

        settings.keySet().removeAll(List.of("port", "save"));
        settings.forEach(
                (name, value) -> {
                    List<String> ours = olivine.call("CONFIG", "GET", name).texts();
                    if (!ours.isEmpty()) {
                        assertThat(ours).containsExactly(name, value.text());
                    }
                });
    }
}
