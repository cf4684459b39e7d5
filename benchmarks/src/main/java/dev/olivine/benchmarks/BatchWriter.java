package dev.olivine.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.LongStream;

/**
 * One connection that sends 16 SETs at a time, and checks every reply. valkey-benchmark cannot end
 * a batch with a WAIT, so this drives both sides of the comparison.
 */
final class BatchWriter {
    private static final int DEPTH = 16;
    private static final int KEYS = 1_000_000;
    private static final int DIGITS = 7;
    private static final String VALUE = "x".repeat(64);

    /** A server, the hash tag of its keys, and whether a batch ends with WAIT. */
    record WriteTarget(MeasuredServer server, String tag, boolean waits) {}

    private final SocketChannel channel;
    private final ByteBuffer request;
    private final ByteBuffer reply;
    private final int setBytes;
    private final int digitsEnd;
    private final int keys;
    private long sentNanos;

    private BatchWriter(WriteTarget target, int keys) throws IOException {
        String key = target.tag() + "0".repeat(DIGITS);
        String head = "*3\r\n$3\r\nSET\r\n$" + key.length() + "\r\n" + key;
        String set = head + "\r\n$" + VALUE.length() + "\r\n" + VALUE + "\r\n";
        this.keys = keys;
        setBytes = set.length();
        digitsEnd = head.length();
        request =
                ByteBuffer.wrap(
                        (set.repeat(DEPTH) + (target.waits() ? "WAIT 1 0\r\n" : ""))
                                .getBytes(ISO_8859_1));
        reply =
                ByteBuffer.allocate(
                        DEPTH * "+OK\r\n".length() + (target.waits() ? ":1\r\n".length() : 0));
        channel =
                SocketChannel.open(
                        new InetSocketAddress(
                                InetAddress.getLoopbackAddress(), target.server().port));
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
    }

    /**
     * Shares the clients and a million keys evenly among the targets. A wait is that of a batch.
     */
    static LoadGenerator.LoadResult run(List<WriteTarget> targets, int clients, Duration time)
            throws IOException {
        SplittableRandom random = new SplittableRandom();
        LongStream.Builder waits = LongStream.builder();
        List<BatchWriter> all = new ArrayList<>();
        try (Selector selector = Selector.open()) {
            for (int i = 0; i < clients; i++) {
                all.add(new BatchWriter(targets.get(i % targets.size()), KEYS / targets.size()));
                all.getLast().channel.register(selector, SelectionKey.OP_READ, all.getLast());
            }
            long start = System.nanoTime();
            for (BatchWriter client : all) {
                client.send(random);
            }
            for (int busy = clients; busy > 0; selector.selectedKeys().clear()) {
                selector.select();
                for (SelectionKey ready : selector.selectedKeys()) {
                    if (ready.attachment() instanceof BatchWriter client && client.receive()) {
                        long now = System.nanoTime();
                        waits.add(now - client.sentNanos);
                        if (now - start < time.toNanos()) {
                            client.send(random);
                        } else {
                            busy--;
                        }
                    }
                }
            }
            return result((System.nanoTime() - start) / 1e9, waits.build().sorted().toArray());
        } finally {
            for (BatchWriter client : all) {
                client.channel.close();
            }
        }
    }

    private void send(SplittableRandom random) throws IOException {
        for (int set = 0; set < DEPTH; set++) {
            for (int digit = 1, rest = random.nextInt(keys); digit <= DIGITS; digit++, rest /= 10) {
                request.array()[request.arrayOffset() + set * setBytes + digitsEnd - digit] =
                        (byte) ('0' + rest % 10);
            }
        }
        sentNanos = System.nanoTime();
        for (request.clear(); request.hasRemaining(); ) {
            channel.write(request);
        }
    }

    /** Returns whether the batch is answered. */
    private boolean receive() throws IOException {
        boolean open = channel.read(reply) >= 0;
        String text = new String(reply.array(), reply.arrayOffset(), reply.position(), ISO_8859_1);
        if (!open || text.indexOf('-') >= 0 || text.contains(":0")) {
            throw new IOException("a batch was answered with " + text);
        } else if (reply.hasRemaining()) {
            return false;
        }
        reply.clear();
        return true;
    }

    private static LoadGenerator.LoadResult result(double seconds, long[] waits) {
        DoubleUnaryOperator millis = share -> waits[(int) (share * (waits.length - 1))] / 1e6;
        long requests = (long) waits.length * DEPTH;
        return new LoadGenerator.LoadResult(
                requests,
                requests / seconds,
                millis.applyAsDouble(0.5),
                millis.applyAsDouble(0.99),
                millis.applyAsDouble(0.999),
                millis.applyAsDouble(1));
    }
}
