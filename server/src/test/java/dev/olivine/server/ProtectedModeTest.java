package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.server.frontend.network.TcpClientSocket;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.util.concurrent.CompletableFuture;

class ProtectedModeTest {
    @ParameterizedTest
    @CsvSource({
        "192.0.2.1, --timeout=0, -DENIED",
        "127.0.0.1, --timeout=0, +PONG",
        "::1, --timeout=0, +PONG",
        "192.0.2.1, --protected-mode=no, +PONG",
        "192.0.2.1, --requirepass=secret, -NOAUTH"
    })
    void withoutAPasswordOnlyLoopbackClientsAreServed(String from, String flag, String reply)
            throws IOException {
        try (TestServer server = new TestServer(new MemoryDisk(1), flag);
                FakeSocket socket = new FakeSocket(InetAddress.ofLiteral(from), "PING")) {
            server.server.connections().admit(new TcpClientSocket(socket));
            assertThat(socket.transcript.join()).startsWith(reply);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "192.0.2.1, local, -ERR DEBUG command not allowed",
        "::1, local, +OK",
        "192.0.2.1, yes, +OK"
    })
    void debugCanBeKeptToLocalClients(String from, String access, String reply) throws IOException {
        try (TestServer server =
                        new TestServer(
                                new MemoryDisk(1),
                                "--protected-mode=no",
                                "--enable-debug-command=" + access);
                FakeSocket socket = new FakeSocket(InetAddress.ofLiteral(from), "DEBUG SLEEP 0")) {
            server.server.connections().admit(new TcpClientSocket(socket));
            assertThat(socket.transcript.join()).startsWith(reply);
        }
    }

    @Test
    void aRemoteClientThatIsKilledInItsTransactionIsStillRefusedDebug() throws IOException {
        try (TestServer server =
                        new TestServer(
                                new MemoryDisk(1),
                                "--protected-mode=no",
                                "--enable-debug-command=local");
                ServerSocket target = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"));
                FakeSocket socket =
                        new FakeSocket(
                                InetAddress.ofLiteral("192.0.2.1"),
                                "SET k v\r\nMULTI\r\nMIGRATE 127.0.0.1 %d k 0 1000\r\nDEBUG LOG x\r\nEXEC"
                                        .formatted(target.getLocalPort()))) {
            server.server.connections().admit(new TcpClientSocket(socket));
            // The transaction waits in MIGRATE until this connection closes.
            try (Socket _ = target.accept()) {
                server.client.call("CLIENT KILL ADDR 192.0.2.1:1");
            }

            server.client.await("INFO commandstats", "cmdstat_debug:calls=1");
            assertThat(server.client.call("INFO commandstats"))
                    .containsPattern("cmdstat_debug:\\S*failed_calls=1");
        }
    }

    /** Never connected: it sends its requests, and only says that it comes from an address. */
    private static final class FakeSocket extends Socket {
        private final InetAddress from;
        private final InputStream in;
        private final ByteArrayOutputStream out = new ByteArrayOutputStream();
        final CompletableFuture<String> transcript = new CompletableFuture<>();

        FakeSocket(InetAddress from, String request) {
            this.in = new ByteArrayInputStream((request + "\r\n").getBytes(US_ASCII));
            this.from = from;
        }

        @Override
        public SocketAddress getRemoteSocketAddress() {
            return new InetSocketAddress(from, 1);
        }

        @Override
        public InputStream getInputStream() {
            return in;
        }

        @Override
        public OutputStream getOutputStream() {
            return out;
        }

        @Override
        public void close() throws IOException {
            transcript.complete(out.toString(US_ASCII));
            super.close();
        }
    }
}
