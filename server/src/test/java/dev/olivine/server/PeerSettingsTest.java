package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;

/** Settings of Valkey and Redis that change what a client or another server sees. */
class PeerSettingsTest {
    @Test
    void helloAndInfoGiveTheZone() throws IOException {
        try (TestServer server = new TestServer(new MemoryDisk(1))) {
            InlineClient client = server.client;
            assertThat(client.call("HELLO 2")).doesNotContain("availability_zone");
            client.call("CONFIG SET availability-zone eu-1a");
            assertThat(client.call("CONFIG SET availability-zone \"a\\r\\nrole:slave\""))
                    .contains("printable ASCII");
            assertThat(client.call("HELLO 2")).endsWith("availability_zone, eu-1a]");
            assertThat(client.call("INFO server")).contains("availability_zone:eu-1a\r\n");
        }
    }

    @Test
    void anEntryOfTheSlowLogIsCutAsAsked() throws IOException {
        try (TestServer server =
                new TestServer(
                        new MemoryDisk(1),
                        "--slowlog-log-slower-than 0",
                        "--slowlog-entry-max-argc 3",
                        "--slowlog-entry-max-string-len 5")) {
            server.client.call("RPUSH abcdefg 1 2 3");
            assertThat(server.client.call("SLOWLOG GET 1"))
                    .contains("[RPUSH, abcde... (2 more bytes), ... (3 more arguments)]");
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX) // Other systems have only one loopback address.
    void connectionsComeFromTheSourceAddress() throws IOException {
        try (TestServer server = new TestServer(new MemoryDisk(1), "--bind-source-addr 127.0.0.2");
                ServerSocket other = new ServerSocket(0, 2, InetAddress.getLoopbackAddress())) {
            int port = other.getLocalPort();
            server.client.call("SET k v");
            for (String command :
                    List.of(
                            "MIGRATE 127.0.0.1 " + port + " k 0 60000",
                            "REPLICAOF 127.0.0.1 " + port)) {
                server.client.send(List.of(command));
                try (Socket accepted = other.accept()) {
                    assertThat(accepted.getInetAddress().getHostAddress()).isEqualTo("127.0.0.2");
                }
                var _ = server.client.read();
            }
        }
    }
}
