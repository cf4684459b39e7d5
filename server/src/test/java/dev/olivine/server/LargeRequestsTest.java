package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.protocol.Request;

import org.junit.jupiter.api.Test;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

class LargeRequestsTest {
    /** It leaves clients less than 20 MB, and each of their requests counts as 2 MB. */
    private static final long HEAP_BYTES = 64 << 20;

    private static final int CLIENTS = 30;
    private static final String VALUE = "v".repeat(1_000_000);
    private static final String REPLIES = "+OK\r\n$1000000\r\n" + VALUE + "\r\n";

    private final CountDownLatch begun = new CountDownLatch(CLIENTS);

    @Test
    void writesAndReadsThatDoNotFitTogetherWaitForEachOther() throws Exception {
        try (Server server =
                        TestServer.openWithHeap(new MemoryDisk(1), HEAP_BYTES, "--appendonly=no");
                ExecutorService threads = Executors.newCachedThreadPool()) {

            List<Future<Boolean>> answered = new ArrayList<>();
            for (int i = 0; i < CLIENTS; i++) {
                answered.add(threads.submit(() -> setAndGet(server.port()).equals(REPLIES)));
            }
            for (Future<Boolean> each : answered) {
                assertThat(each.get()).isTrue();
            }
        }
    }

    @Test
    void fetchesThatDoNotFitTogetherWaitForEachOther() throws Exception {
        MemoryDisk disk = new MemoryDisk(1);
        String[] flags = {"--values-on-disk=yes", "--maxmemory=500kb"};
        try (Server server = TestServer.openWithHeap(disk, HEAP_BYTES, flags);
                InlineClient client = new InlineClient(server.port())) {
            assertThat(client.call("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$1000000\r\n" + VALUE))
                    .isEqualTo("+OK");
        }
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        List<InlineClient> readers = new ArrayList<>();
        try (Server server = TestServer.openWithHeap(disk, HEAP_BYTES, flags);
                InlineClient observer = new InlineClient(server.port())) {
            disk.readFault = (_, _) -> released.join();
            try {
                for (int i = 0; i < CLIENTS; i++) {
                    readers.add(new InlineClient(server.port()));
                    readers.getLast().send(List.of(i % 2 == 0 ? "GET k" : "GETEX k PERSIST"));
                }
                InlineClient.awaitThat(
                        "a reader waits",
                        () -> !observer.call("INFO memory").contains("mem_clients_waiting:0"));
            } finally {
                released.complete(true);
            }
            try (ExecutorService threads = Executors.newCachedThreadPool()) {
                for (Future<Object> reply :
                        readers.stream().map(reader -> threads.submit(reader::read)).toList()) {
                    assertThat(reply.get().equals(VALUE)).isTrue();
                }
            }
            for (InlineClient reader : readers) {
                reader.close();
            }
        }
    }

    @Test
    void repliesDoNotWaitForTheRestOfALaterRequest() throws IOException {
        String value = "v".repeat(50_000);
        String set = "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$50000\r\n" + value + "\r\n";
        try (Server server =
                        TestServer.openWithHeap(new MemoryDisk(1), HEAP_BYTES, "--appendonly=no");
                Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            socket.getOutputStream()
                    .write((set.repeat(30) + set.substring(0, 40_000)).getBytes(US_ASCII));
            assertThat(socket.getInputStream().readNBytes(30 * 5))
                    .asString(US_ASCII)
                    .isEqualTo("+OK\r\n".repeat(30));
        }
    }

    @Test
    void aReplyThatNeverFitsBesideItsValuesFromDiskIsRefused() throws IOException {
        List<String> keys = IntStream.range(0, 150).mapToObj(i -> "k" + i).toList();
        try (Server server =
                        TestServer.openWithHeap(
                                new MemoryDisk(1),
                                HEAP_BYTES,
                                "--values-on-disk=yes",
                                "--maxmemory=2mb");
                InlineClient client = new InlineClient(server.port())) {
            for (String key : keys) {
                assertThat(client.call("SET " + key + " " + "v".repeat(60_000))).isEqualTo("+OK");
            }
            assertThat(client.call("MGET " + String.join(" ", keys))).startsWith("-OOM");
        }
    }

    @Test
    void aSubscriberMaySendALongPipelineBeforeItReadsWhileMessagesArrive() throws Exception {
        List<String> pings = Collections.nCopies(100, "PING " + "p".repeat(1000));
        try (TestServer server =
                        new TestServer(
                                new MemoryDisk(1),
                                "--appendonly=no",
                                "--client-output-buffer-limit=pubsub 64mb 0 0");
                ExecutorService threads = Executors.newCachedThreadPool();
                InlineClient subscriber = server.newClient()) {
            subscriber.call("SUBSCRIBE news");
            Future<Boolean> sent =
                    threads.submit(
                            () -> {
                                for (int i = 0; i < 300; i++) {
                                    subscriber.send(pings);
                                    server.client.call("PUBLISH news item");
                                }
                                return true;
                            });
            assertThat(sent.get(20, TimeUnit.SECONDS)).isTrue();
        }
    }

    /** Sends in small pieces, once every client has begun, so that the requests overlap. */
    @SuppressWarnings("ThreadPriorityCheck")
    private String setAndGet(int port) throws IOException, InterruptedException {
        ByteArrayOutputStream pipeline = new ByteArrayOutputStream();
        pipeline.writeBytes(Request.of("SET", "k", VALUE).data());
        pipeline.writeBytes(Request.of("GET", "k").data());
        byte[] wire = pipeline.toByteArray();
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            for (int at = 0; at < wire.length; at += 10_000) {
                socket.getOutputStream().write(wire, at, Math.min(10_000, wire.length - at));
                begun.countDown();
                begun.await();
                Thread.yield();
            }

            return new String(socket.getInputStream().readNBytes(REPLIES.length()), US_ASCII);
        }
    }
}
