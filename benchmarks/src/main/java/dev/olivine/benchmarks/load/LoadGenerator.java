package dev.olivine.benchmarks.load;

import dev.olivine.benchmarks.load.LoadClient.LoadConnection;
import dev.olivine.benchmarks.load.PreparedLoad.ClientScript;
import dev.olivine.benchmarks.load.PreparedLoad.PreparedBatch;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Sends prepared bytes from one thread, and only counts the replies, so that it spends next to
 * nothing outside system calls and does not hide the server.
 *
 * <p>Each client sends its next batch when the last is answered. A wait is that of a whole batch.
 * An error reply ends the run with an exception.
 */
public final class LoadGenerator implements AutoCloseable {
    private static final long REPLY_TIMEOUT_MILLIS = 60_000;

    private final Selector selector = Selector.open();
    private final List<LoadClient> clients = new ArrayList<>();
    private final List<LoadConnection> ready = new ArrayList<>();
    private final ByteBuffer scratch = ByteBuffer.allocateDirect(1 << 18);

    public LoadGenerator() throws IOException {}

    /** Sends a workload's data to a server as quickly as one connection can. */
    public static void preload(LoadTarget server, Workload workload) throws IOException {
        int depth = Math.clamp(workload.keys() / 100, 1, 500);
        for (RequestTemplate request : workload.preload()) {
            var _ = sendForEachKey(server, request, workload.keys(), 1, depth);
        }
    }

    /** Sends a workload's data, which must be one request for each key, from many clients. */
    public static LoadResult preload(LoadTarget server, Workload workload, int clients, int depth)
            throws IOException {
        return sendForEachKey(
                server, workload.preload().getFirst(), workload.keys(), clients, depth);
    }

    /** Connects a load's clients. One generator can drive several servers at once. */
    public void connect(LoadTarget server, PreparedLoad load) throws IOException {
        PreparedBatch ping = once(new RequestTemplate("PING"));
        for (int i = 0; i < load.workload().idleConnections(); i++) {
            greet(new LoadClient(server, 1, Collections.emptyIterator(), selector), ping);
        }
        for (ClientScript script : load.scripts()) {
            List<PreparedBatch> ring = script.ring();
            Iterator<PreparedBatch> batches =
                    Stream.iterate(0, at -> (at + 1) % ring.size()).map(ring::get).iterator();
            clients.add(new LoadClient(server, load.workload().roles().size(), batches, selector));
            greet(clients.getLast(), script.greeting());
        }
    }

    /** Sends a batch from every client, and more for so long, and waits for every reply. */
    public LoadResult run(Duration time) throws IOException {
        long deadline = System.nanoTime() + time.toNanos();
        return runWhile(now -> now - deadline < 0);
    }

    /** The same, until something else has ended. */
    public LoadResult runUntil(Future<?> end) throws IOException {
        LoadResult result = runWhile(_ -> !end.isDone());
        if (end.state() == Future.State.FAILED) {
            throw new IOException(end.exceptionNow());
        }
        return result;
    }

    private LoadResult runWhile(LongPredicate goesOnAt) throws IOException {
        LongStream.Builder waits = LongStream.builder();
        long start = System.nanoTime();
        long requests = 0;
        int waiting = 0;
        for (LoadClient client : clients) {
            requests += sendNext(client);
            waiting += client.isWaiting() ? 1 : 0;
        }
        while (waiting > 0) {
            for (LoadConnection connection : select()) {
                if (connection.serve(scratch)) {
                    LoadClient client = connection.client();
                    long now = System.nanoTime();
                    waits.add(now - client.sentNanos);
                    requests += goesOnAt.test(now) ? sendNext(client) : 0;
                    waiting -= client.isWaiting() ? 0 : 1;
                }
            }
        }
        long nanos = System.nanoTime() - start;
        return LoadResult.of(requests, nanos, waits.build().sorted().toArray());
    }

    @Override
    public void close() throws IOException {
        for (SelectionKey key : selector.keys()) {
            key.channel().close();
        }
        selector.close();
    }

    /** Returns how many replies so far were a null or had no elements. */
    long emptyReplies() {
        return clients.stream().mapToLong(LoadClient::emptyReplies).sum();
    }

    private static LoadResult sendForEachKey(
            LoadTarget server, RequestTemplate request, int keys, int clients, int depth)
            throws IOException {
        RequestWriter out = new RequestWriter(keys);
        int count = request.usesKeyNumber() ? keys : 1;
        Iterator<PreparedBatch> batches =
                IntStream.range(0, Math.ceilDiv(count, depth))
                        .map(batch -> batch * depth)
                        .mapToObj(from -> batch(request, out, from, Math.min(from + depth, count)))
                        .iterator();
        try (LoadGenerator generator = new LoadGenerator()) {
            for (int i = 0; i < clients; i++) {
                generator.clients.add(new LoadClient(server, 1, batches, generator.selector));
            }
            return generator.runWhile(_ -> true);
        }
    }

    private static PreparedBatch once(RequestTemplate request) {
        return batch(request, new RequestWriter(1), 0, 1);
    }

    private static PreparedBatch batch(
            RequestTemplate request, RequestWriter out, int fromKey, int toKey) {
        for (int key = fromKey; key < toKey; key++) {
            out.beginPass(key);
            request.write(out);
        }
        ByteBuffer written = out.take();
        ByteBuffer bytes = ByteBuffer.allocate(written.remaining()).put(written).flip();
        return new PreparedBatch(List.of(bytes), List.of(toKey - fromKey), toKey - fromKey);
    }

    /** Returns how many requests it sent, which is none if the client has no more. */
    private static int sendNext(LoadClient client) throws IOException {
        PreparedBatch batch = client.nextBatch();
        if (batch == null) {
            return 0;
        }
        client.send(batch);
        return batch.requests();
    }

    private void greet(LoadClient client, PreparedBatch greeting) throws IOException {
        client.send(greeting);
        while (client.isWaiting()) {
            for (LoadConnection connection : select()) {
                connection.serve(scratch);
            }
        }
    }

    private List<LoadConnection> select() throws IOException {
        ready.clear();
        selector.select(key -> ready.add((LoadConnection) key.attachment()), REPLY_TIMEOUT_MILLIS);
        if (ready.isEmpty()) {
            throw new IOException("no reply in " + REPLY_TIMEOUT_MILLIS + " ms");
        }
        return ready;
    }
}
