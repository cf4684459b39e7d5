package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.Olivine;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.EOFException;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

class UnixSocketTest {
    private Path file;

    @BeforeEach
    void choose(@TempDir Path directory) {
        file = directory.resolve("o.sock");
    }

    @Test
    void aSocketAloneOpensNoPortAndItsFileHasItsPermissionsUntilTheEnd() throws IOException {
        String group = Files.getAttribute(file.getParent(), "posix:group").toString();
        try (Server server = open("--unixsocketperm=660", "--unixsocketgroup=" + group)) {
            assertThat(server.port()).isZero();
            assertThat(server.describeAddresses()).isEqualTo(file.toString());
            assertThat(Files.getPosixFilePermissions(file))
                    .isEqualTo(PosixFilePermissions.fromString("rw-rw----"));
        }
        assertThat(file).doesNotExist();
    }

    @Test
    void clientsAreListedAndKilledByTheSocketsPath() throws IOException {
        try (Server _ = open();
                InlineClient admin = new InlineClient(file);
                InlineClient waiting = new InlineClient(file)) {
            waiting.send(List.of("BLPOP jobs 0"));
            admin.await("CLIENT LIST FLAGS bU", "addr=%1$s:0 laddr=%1$s:0".formatted(file));
            assertThat(admin.call("CLIENT LIST IP 127.0.0.1")).isEmpty();
            assertThat(admin.call("CLIENT KILL LADDR " + file + ":0")).isEqualTo(":1");
            assertThatThrownBy(waiting::read).isInstanceOf(EOFException.class);
        }
    }

    @Test
    void aLongPipelineMayBeWrittenBeforeAnyReplyIsRead() throws IOException {
        String value = "v".repeat(10_000);
        try (Server _ = open();
                InlineClient client = new InlineClient(file)) {
            assertThat(client.pipeline(Collections.nCopies(300, "ECHO " + value)))
                    .containsOnly(value);
        }
    }

    @Test
    void aStaleSocketIsReplacedButALiveOneIsNot() throws IOException {
        try (ServerSocketChannel killed = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            killed.bind(UnixDomainSocketAddress.of(file));
        }
        try (Server _ = open()) {
            assertThatThrownBy(this::open).hasMessageContaining("another server is listening");
            try (InlineClient client = new InlineClient(file)) {
                assertThat(client.call("PING")).isEqualTo("+PONG");
            }
        }
    }

    @Test
    void anotherKindOfFileIsLeftAlone() throws IOException {
        Files.writeString(file, "notes");
        assertThatThrownBy(this::open).hasMessageContaining("is not a socket");
        assertThat(file).hasContent("notes");
    }

    @Test
    void anUnknownGroupStopsTheStart() {
        assertThatThrownBy(() -> open("--unixsocketgroup=no-such-group"))
                .hasMessageContaining("unixsocketgroup names no group");
        assertThat(file).doesNotExist();
    }

    @Test
    void anEmbeddedStoreListensOnItsSocketAloneInADirectoryThatItMakes() throws IOException {
        Path data = file.resolveSibling("data");
        try (Olivine store = Olivine.builder().directory(data).set("unixsocket", "s").start();
                InlineClient client = new InlineClient(data.resolve("s"))) {
            assertThat(client.call("PING")).isEqualTo("+PONG");
            assertThatThrownBy(store::port).isInstanceOf(IllegalStateException.class);
        }
    }

    private Server open(String... flags) throws IOException {
        String[] all = Arrays.copyOf(flags, flags.length + 1);
        all[flags.length] = "--unixsocket=" + file;
        return TestServer.open(new MemoryDisk(1), all);
    }
}
