package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Collections;
import java.util.List;

/** How a replica gets past what it cannot take from its primary, and what it tells the operator. */
class ReplicaFailureTest {
    private static final int HEAP_BYTES = 16 << 20;

    private final MemoryDisk disk = new MemoryDisk(1);
    private final FakePrimary primary = new FakePrimary();

    ReplicaFailureTest() throws IOException {}

    @AfterEach
    void close() throws IOException {
        primary.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void writeTooLargeToHoldIsFetchedByAFullSync(boolean isTransaction) throws IOException {
        try (Server replica = TestServer.openWithHeap(disk, HEAP_BYTES);
                InlineClient client = new InlineClient(replica.port())) {
            primary.lead(client, FakePrimary.snapshotAfter(List.of("SET k 1")));
            // The replica hangs up, perhaps before all of it has been sent.
            assertThatIOException()
                    .isThrownBy(
                            () -> {
                                if (isTransaction) {
                                    primary.stream("MULTI");
                                    primary.stream(
                                            Collections.nCopies(100_000, "INCR k")
                                                    .toArray(String[]::new));
                                } else {
                                    primary.stream("DEL " + "k".repeat(HEAP_BYTES));
                                }
                                primary.awaitMessage("ACK " + primary.offset);
                            });

            client.await("INFO replication", "room for clients");
            assertThat(primary.accept()).isEqualTo("PSYNC ? -1");
            assertThat(client.call("GET k")).isEqualTo("1");
            primary.sendSnapshot(FakePrimary.snapshotAfter(List.of("SET k 2")));
            client.await("ROLE", "connected");
            primary.replicate("INCR k");
            assertThat(client.call("GET k")).isEqualTo("3");

            primary.hangUp();
            assertThat(primary.accept()).endsWith(" " + (primary.offset + 1));
        }
    }

    @Test
    void primaryThatHangsUpWithoutAWordMayWantTls() throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                TestServer replica = new TestServer(disk)) {
            replica.client.call("REPLICAOF 127.0.0.1 " + listener.getLocalPort());
            listener.accept().close();
            replica.client.await("INFO replication", "set tls-replication yes");
        }
    }

    @Test
    void unreadableSnapshotIsNotDescribedAsARefusedStart() throws IOException {
        try (TestServer replica = new TestServer(disk, "--databases", "2")) {
            replica.client.call(primary.replicaOf());
            primary.accept();
            primary.sendSnapshot(FakePrimary.snapshotAfter(List.of("SELECT 5", "SET k 1")));

            replica.client.await("INFO replication", "the setting databases is 2\r\n");
        }
    }
}
