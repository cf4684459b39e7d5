package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Idle connections and the data share a heap that is too small for both. */
class IdleConnectionsTest {
    /** It holds 2.5 MB of data. Clients have 1.9 MB, which is 240 connections, and can borrow. */
    private static final long HEAP_BYTES = 10 << 20;

    private static final int CONNECTIONS = 380;
    private static final String VALUE = "v".repeat(1000);

    private final List<InlineClient> idle = new ArrayList<>();
    private Server server;
    private InlineClient client;

    @AfterEach
    void stop() throws IOException {
        for (InlineClient each : idle) {
            each.close();
        }
        client.close();
        server.close();
    }

    @Test
    void aFullCacheEvictsForThem() throws IOException {
        start("allkeys-lru");
        assertThat(fill()).isEqualTo("+OK");
        assertThat(connectAll()).isEqualTo("+PONG");
        assertThat(fill()).isEqualTo("+OK");
    }

    @Test
    void aWriteThatTheyLeaveNoRoomForNamesThem() throws IOException {
        start("noeviction");
        assertThat(connectAll()).isEqualTo("+PONG");
        assertThat(fill()).startsWith("-OOM command not allowed while clients' connections");
    }

    @Test
    void oneThatTheDataLeavesNoRoomForIsToldSo() throws IOException {
        start("noeviction");
        assertThat(fill()).isEqualTo("-OOM command not allowed when used memory > 'maxmemory'.");
        assertThat(connectAll()).startsWith("-ERR max number of clients reached for the memory");
    }

    private void start(String policy) throws IOException {
        server =
                TestServer.openOwningHeap(
                        new MemoryDisk(1),
                        HEAP_BYTES,
                        "--appendonly=no",
                        "--maxmemory-policy=" + policy);
        client = new InlineClient(server.port());
    }

    /** Writes more than fits, and returns the first refusal or else the last reply. */
    private String fill() throws IOException {
        String reply = "+OK";
        for (int i = 0; i < 3_000 && reply.equals("+OK"); i++) {
            reply = client.call("SET k" + i + " " + VALUE);
        }
        return reply;
    }

    /** Returns the first refusal, or else the last reply. */
    private String connectAll() throws IOException {
        String reply = "+PONG";
        while (idle.size() < CONNECTIONS && reply.equals("+PONG")) {
            idle.add(new InlineClient(server.port()));
            reply = idle.getLast().call("PING");
        }
        return reply;
    }
}
