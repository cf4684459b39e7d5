package dev.olivine.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.server.Environment;
import dev.olivine.server.Server;
import dev.olivine.server.config.file.CommandLine;
import dev.olivine.server.frontend.network.ClientSocket;

import jdk.management.VirtualThreadSchedulerMXBean;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Files;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * For {@link InProcessSections}: serves connections whose requests come from memory and whose
 * replies go nowhere, on one thread and then on two. It takes a number of rounds and two cores, and
 * prints a line a round: the work, and the two rates.
 */
final class InProcessRates {
    static final String READS = "GET";

    private static final int KEYS = 1_000_000;
    private static final int PASSES = 2;
    private static final int MANY = 16;
    private static final String GET = "*2\r\n$3\r\nGET\r\n$16\r\nkey:%s\r\n";
    private static final String SET =
            "*3\r\n$3\r\nSET\r\n$16\r\nkey:%s\r\n$64\r\n" + "v".repeat(64) + "\r\n";

    private final Server server;
    private final int rounds;
    private final List<String> cores;

    private InProcessRates(Server server, List<String> arguments) {
        this.server = server;
        this.rounds = Integer.parseInt(arguments.getFirst());
        this.cores = arguments.subList(1, 3);
    }

    public static void main(String[] args) throws Exception {
        String directory = Files.createTempDirectory("engine").toString();
        // A rewrite would take the second core in the rounds that are meant to have one.
        List<String> flags =
                List.of(
                        "--port",
                        "0",
                        "--dir",
                        directory,
                        "--appendonly",
                        "yes",
                        "--save",
                        "",
                        "--auto-aof-rewrite-percentage",
                        "0");
        try (Server server = Server.open(CommandLine.parse(flags), Environment.system())) {
            server.serve();
            InProcessRates rates = new InProcessRates(server, List.of(args));
            rates.rate(List.of(requests(SET, IntStream.range(0, KEYS))));
            rates.measure(READS, GET);
            rates.measure("SET with the log", SET);
        }
    }

    private void measure(String name, String request) throws IOException, InterruptedException {
        SplittableRandom random = new SplittableRandom(1);
        List<byte[]> two = inputs(request, 2, KEYS, random);
        List<byte[]> many = inputs(request, MANY, KEYS / MANY, random);
        for (int round = -1; round < rounds; round++) {
            confineTo(2);
            String own = rate(two.subList(0, 1)) + "\t" + rate(two);
            double onTwo = rate(many);
            confineTo(1);
            String shared = rate(many) + "\t" + onTwo;
            if (round >= 0) {
                System.out.println(name + ", a connection a thread\t" + own);
                System.out.println(name + ", " + MANY + " connections, a core a thread\t" + shared);
            }
        }
    }

    /** Gives the whole JVM so many cores, and as many carriers. */
    private void confineTo(int count) throws IOException, InterruptedException {
        ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class)
                .setParallelism(count);
        CoreAssignment.confineThisProcess(String.join(",", cores.subList(0, count)));
    }

    private static List<byte[]> inputs(
            String request, int count, int each, SplittableRandom random) {
        return Stream.generate(() -> requests(request, random.ints(each, 0, KEYS)))
                .limit(count)
                .toList();
    }

    private static byte[] requests(String request, IntStream keys) {
        StringBuilder all = new StringBuilder();
        keys.forEach(key -> all.append(request.replace("%s", "" + (100_000_000_000L + key))));
        return all.toString().getBytes(US_ASCII);
    }

    private double rate(List<byte[]> inputs) {
        List<MemoryWire> wires = inputs.stream().map(MemoryWire::new).toList();
        long started = System.nanoTime();
        wires.forEach(server.connections()::admit);
        wires.forEach(wire -> wire.closed.join());
        double seconds = (System.nanoTime() - started) / 1e9;
        if (!wires.stream().allMatch(wire -> wire.passes == PASSES)) {
            throw new IllegalStateException("a connection was refused, or ended early");
        }
        return (double) PASSES * inputs.stream().mapToLong(InProcessRates::count).sum() / seconds;
    }

    private static long count(byte[] requests) {
        return IntStream.range(0, requests.length).filter(i -> requests[i] == '*').count();
    }

    /** Gives its requests some times over. An error as a reply ends it. */
    private static final class MemoryWire extends InputStream implements ClientSocket {
        final CompletableFuture<Boolean> closed = new CompletableFuture<>();
        private final byte[] requests;
        private int at;
        int passes;

        MemoryWire(byte[] requests) {
            this.requests = requests;
        }

        @Override
        public int read() {
            throw new UnsupportedOperationException();
        }

        @Override
        public int read(byte[] target, int offset, int length) {
            if (passes == PASSES) {
                return -1;
            }
            int count = Math.min(length, requests.length - at);
            System.arraycopy(requests, at, target, offset, count);
            at = (at + count) % requests.length;
            passes += at == 0 ? 1 : 0;
            return count;
        }

        @Override
        public InputStream input() {
            return this;
        }

        @Override
        public OutputStream output() {
            return new OutputStream() {
                @Override
                public void write(int value) {
                    throw new UnsupportedOperationException();
                }

                @Override
                public void write(byte[] replies, int offset, int length) throws IOException {
                    if (replies[offset] == '-') {
                        throw new IOException("a request failed");
                    }
                }
            };
        }

        @Override
        public void shutdownInput() {}

        @Override
        public void shutdownOutput() {}

        @Override
        public SocketAddress remoteAddress() {
            return new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        }

        @Override
        public SocketAddress localAddress() {
            return remoteAddress();
        }

        @Override
        public void close() {
            closed.complete(true);
        }
    }
}
