package dev.olivine.server;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.server.network.Wire;
import dev.olivine.server.settings.CommandLine;
import dev.olivine.server.settings.SettingsException;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Files;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * For {@code bin/benchmark}: serves one connection and then two, whose requests come from memory
 * and whose replies go nowhere. It prints a line a round: the work, and the two rates.
 */
final class EngineRates {
    private static final int KEYS = 1_000_000;
    private static final int PASSES = 2;
    private static final String GET = "*2\r\n$3\r\nGET\r\n$16\r\nkey:%s\r\n";
    private static final String SET =
            "*3\r\n$3\r\nSET\r\n$16\r\nkey:%s\r\n$64\r\n" + "v".repeat(64) + "\r\n";

    private EngineRates() {}

    public static void main(String[] args) throws IOException, SettingsException {
        String directory = Files.createTempDirectory("engine").toString();
        // A rewrite would take the second core in the rounds that are meant to have one.
        List<String> flags =
                List.of(
                        "--port",
                        "0",
                        "--dir",
                        directory,
                        "--save",
                        "",
                        "--auto-aof-rewrite-percentage",
                        "0");
        try (Server server = Server.open(CommandLine.parse(flags), Environment.system())) {
            server.serve();
            rate(server, List.of(requests(SET, IntStream.range(0, KEYS))));
            measure(server, "GET", GET, Integer.parseInt(args[0]));
            measure(server, "SET, AOF", SET, Integer.parseInt(args[0]));
        }
    }

    private static void measure(Server server, String name, String request, int rounds) {
        SplittableRandom dice = new SplittableRandom(1);
        byte[] first = requests(request, dice.ints(KEYS, 0, KEYS));
        byte[] second = requests(request, dice.ints(KEYS, 0, KEYS));
        for (int round = -1; round < rounds; round++) {
            double onOne = rate(server, List.of(first));
            double onTwo = rate(server, List.of(first, second));
            if (round >= 0) {
                System.out.println(name + "\t" + onOne + "\t" + onTwo);
            }
        }
    }

    private static byte[] requests(String request, IntStream keys) {
        StringBuilder all = new StringBuilder();
        keys.forEach(key -> all.append(request.replace("%s", "" + (100_000_000_000L + key))));
        return all.toString().getBytes(US_ASCII);
    }

    private static double rate(Server server, List<byte[]> inputs) {
        List<MemoryWire> wires = inputs.stream().map(MemoryWire::new).toList();
        long started = System.nanoTime();
        wires.forEach(server.connections()::admit);
        wires.forEach(wire -> wire.closed.join());
        double seconds = (System.nanoTime() - started) / 1e9;
        if (!wires.stream().allMatch(wire -> wire.passes == PASSES)) {
            throw new IllegalStateException("a connection was refused, or ended early");
        }
        return (double) PASSES * KEYS * wires.size() / seconds;
    }

    /** Gives its requests some times over. An error as a reply ends it. */
    private static final class MemoryWire extends InputStream implements Wire {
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
