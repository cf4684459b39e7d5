package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.protocol.Request;

import jdk.management.VirtualThreadSchedulerMXBean;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.FutureTask;

/**
 * With one carrier, a pipeline reserves every shard. These put a request that waits in the middle
 * of one, and would hang if the reservation outlasted the start of that wait.
 */
@Isolated
@Timeout(60)
class ReservedShardsTest {
    private static final List<String> READS = Collections.nCopies(12, "GET k");

    private final VirtualThreadSchedulerMXBean scheduler =
            ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
    private final int carriers = scheduler.getParallelism();
    private final MemoryDisk disk = new MemoryDisk(1);

    @BeforeEach
    void useOneCarrier() {
        scheduler.setParallelism(1);
    }

    @AfterEach
    void restoreCarriers() {
        scheduler.setParallelism(carriers);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SAVE",
                "KEYRANGE - +",
                "PURGEEXPIRED",
                "CONFIG SET appendonly no",
                "WAITAOF 1 0 0"
            })
    void aCommandThatWaitsForAnotherThreadEnds(String command) throws IOException {
        try (TestServer server = new TestServer(disk);
                Pipeline pipeline = new Pipeline(server)) {
            pipeline.sendAmidReads(command);
            assertThat(pipeline.readAmidReads()).doesNotStartWith("-");
        }
    }

    @Test
    void aBlockedPipelineIsServedByAnotherClient() throws IOException {
        try (TestServer server = new TestServer(disk);
                Pipeline pipeline = new Pipeline(server)) {
            pipeline.sendAmidReads("BLPOP list 0");
            server.client.await("INFO clients", "blocked_clients:1");
            server.client.call("RPUSH list element");
            assertThat(pipeline.readAmidReads()).isEqualTo("[list, element]");
        }
    }

    @Test
    void othersAreToldOfABusyScriptInAPipeline() throws IOException {
        try (TestServer server = new TestServer(disk, "--busy-reply-threshold", "10");
                Pipeline pipeline = new Pipeline(server)) {
            pipeline.sendAmidReads("EVAL while(true)do\tend 1 k");
            server.client.await("GET k", "-BUSY");
            server.client.call("SCRIPT KILL");
            assertThat(pipeline.readAmidReads()).startsWith("-ERR Script killed");
        }
    }

    @Test
    void othersReadWhileAPipelineWaitsForRoomInTheLog() throws Exception {
        Stall stall = new Stall(disk, Duration.ofMinutes(2));
        try (TestServer server = new TestServer(disk);
                Pipeline pipeline = new Pipeline(server)) {
            String id = pipeline.client.call("CLIENT ID").substring(1);
            assertThat(pipeline.writeBatches(10)).isTrue();
            stall.at("write", "incr.aof");
            FutureTask<Boolean> writing = new FutureTask<>(() -> pipeline.writeBatches(200));
            Thread.ofPlatform().start(writing);
            stall.reached.join();
            // The pipeline's count of commands stops growing once its writes wait.
            String count = "";
            for (int unchanged = 0; unchanged < 50; ) {
                String before = count;
                count =
                        server.client
                                .call("CLIENT LIST ID " + id)
                                .replaceAll("(?s).*tot-cmds=([0-9]+).*", "$1");
                unchanged = count.equals(before) ? unchanged + 1 : 0;
            }
            assertThat(server.client.call("GET k")).isEqualTo("v");
            assertThat(writing).isNotDone();
            stall.succeeds.complete(true);
            assertThat(writing.get()).isTrue();
        }
    }

    /** A client that sends RESP, since only that is parsed in batches. */
    private static final class Pipeline implements AutoCloseable {
        private final Socket socket;
        private final InlineClient client;

        Pipeline(TestServer server) throws IOException {
            socket = new Socket(InetAddress.getLoopbackAddress(), server.server.port());
            client = new InlineClient(socket);
            client.call("SET k v");
            // The connection's buffers start too small for a whole batch.
            for (int round = 0; round < 10; round++) {
                sendAmidReads("GET k");
                assertThat(readAmidReads()).isEqualTo("v");
            }
        }

        void sendAmidReads(String command) throws IOException {
            List<String> commands = new ArrayList<>(READS);
            commands.add(command);
            commands.addAll(READS);
            send(commands);
        }

        String readAmidReads() throws IOException {
            List<Object> replies = new ArrayList<>();
            while (replies.size() <= 2 * READS.size()) {
                replies.add(client.read());
            }
            Object middle = replies.remove(READS.size());
            assertThat(replies).containsOnly("v");
            return middle.toString();
        }

        /** Returns whether every write succeeded. */
        boolean writeBatches(int batches) throws IOException {
            List<String> writes = Collections.nCopies(16, "SET other v");
            boolean allOk = true;
            for (int round = 0; round < batches; round++) {
                send(writes);
                for (int i = 0; i < writes.size(); i++) {
                    allOk &= client.read().equals("+OK");
                }
            }
            return allOk;
        }

        private void send(List<String> commands) throws IOException {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            for (String command : commands) {
                Request request = Request.of(command.split(" ", -1));
                bytes.write(request.data(), request.start(), request.size());
            }
            bytes.writeTo(socket.getOutputStream());
        }

        @Override
        public void close() throws IOException {
            client.close();
        }
    }
}
