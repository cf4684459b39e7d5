package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.Collections;
import java.util.List;

class ClientEvictionTest {
    private static final String VALUE = "x".repeat(10_000);

    @Test
    void onlyTheLargestClientThatAllowsItIsClosed() throws IOException {
        try (TestServer server = new TestServer(new MemoryDisk(1), "--maxmemory 100mb");
                InlineClient exempt = server.newClient();
                InlineClient large = server.newClient();
                InlineClient small = server.newClient()) {
            exempt.call("CLIENT NO-EVICT ON");
            queue(exempt, 60);
            queue(large, 50);
            queue(small, 20);

            assertThat(server.client.call("CONFIG SET maxmemory-clients 2%")).isEqualTo("+OK");
            server.client.await("INFO stats", "evicted_clients:1");

            assertThatThrownBy(() -> large.call("EXEC")).isInstanceOf(IOException.class);
            assertThat(exempt.call("DISCARD")).isEqualTo("+OK");
            assertThat(small.call("DISCARD")).isEqualTo("+OK");
        }
    }

    @Test
    void aClientThatReadsNoRepliesIsClosed() throws IOException {
        try (TestServer server = new TestServer(new MemoryDisk(1), "--maxmemory-clients 4mb");
                InlineClient deaf = server.newClient()) {
            server.client.call("SETRANGE large 30000000 x");
            deaf.send(List.of("GET large"));
            server.client.await("INFO stats", "evicted_clients:1");
        }
    }

    private static void queue(InlineClient client, int commands) throws IOException {
        client.call("MULTI");
        assertThat(client.pipeline(Collections.nCopies(commands, "SET k " + VALUE)))
                .containsOnly("+QUEUED");
    }
}
