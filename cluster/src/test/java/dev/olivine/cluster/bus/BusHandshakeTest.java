package dev.olivine.cluster.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

@Timeout(60)
class BusHandshakeTest {
    private final ExecutorService callee = Executors.newSingleThreadExecutor();
    private BusConnection near;
    private BusConnection far;

    @BeforeEach
    void connect() throws IOException {
        try (ServerSocket port = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            near = over(new Socket(port.getInetAddress(), port.getLocalPort()));
            far = over(port.accept());
        }
    }

    @AfterEach
    void close() {
        near.close();
        far.close();
        callee.close();
    }

    @Test
    void nodesWithOneSecretAcceptEachOther() throws Exception {
        Future<Boolean> accepted = answerWith("secret");
        new BusHandshake("secret", new Random(1)).asCaller(near);
        assertThat(accepted.get()).isTrue();
    }

    @Test
    void aCallerWithAnotherSecretIsToldWhichSettingDiffers() {
        Future<Boolean> accepted = answerWith("secret");
        assertThatThrownBy(() -> new BusHandshake("other", new Random(1)).asCaller(near))
                .isInstanceOf(CallRefusedException.class)
                .hasMessageContaining("cluster-secret");
        assertThatThrownBy(accepted::get).hasCauseInstanceOf(IOException.class);
    }

    @Test
    void aCalleeThatEchoesTheCallersProofIsRejected() {
        var _ =
                callee.submit(
                        () -> {
                            far.send(far.receive(256));
                            far.send(far.receive(256));
                            return true;
                        });
        assertThatThrownBy(() -> new BusHandshake("secret", new Random(1)).asCaller(near))
                .hasMessageContaining("does not know");
    }

    @Test
    void aCallerOfAnotherFormatIsRefused() {
        var _ = answerWith("secret");
        var greeting = new BusFrame(CallType.HANDSHAKE, "OLIVINE-CLUSTER 10 x".getBytes(UTF_8));
        assertThatThrownBy(() -> near.ask(greeting, 256))
                .hasMessageContaining("different protocols");
    }

    private Future<Boolean> answerWith(String secret) {
        return callee.submit(
                () -> {
                    new BusHandshake(secret, new Random(2)).asCallee(far);
                    return true;
                });
    }

    private static BusConnection over(Socket socket) throws IOException {
        BusConnection connection = new BusConnection(socket, Duration.ofMinutes(1));
        connection.useSocket(socket);
        return connection;
    }
}
