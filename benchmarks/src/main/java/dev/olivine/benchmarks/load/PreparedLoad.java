package dev.olivine.benchmarks.load;

import dev.olivine.benchmarks.load.Workload.ConnectionRole;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A workload's requests as bytes, in a ring of batches for each client.
 *
 * <p>The rings are long enough that their keys do not fit in a processor's own caches. A batch
 * holds whole passes, so the data is in its steady state wherever a run stops.
 */
public final class PreparedLoad {
    private static final int MAX_BYTES = 64 << 20;
    private static final int MAX_REQUESTS = 600_000;

    /** A small keyspace is covered well by fewer requests, which are quicker to prepare. */
    private static final int PASSES_PER_KEY = 40;

    /** What a client sends at once, and how many replies it then awaits, for each connection. */
    record PreparedBatch(List<ByteBuffer> bytes, List<Integer> replies, int requests) {}

    /** What one client sends when it connects, and then over and over. */
    record ClientScript(PreparedBatch greeting, List<PreparedBatch> ring) {}

    private final Workload workload;
    private final List<ClientScript> scripts = new ArrayList<>();
    private final RequestWriter out;

    public PreparedLoad(Workload workload, int clients, int depth) {
        this(workload, clients, depth, MAX_REQUESTS);
    }

    PreparedLoad(Workload workload, int clients, int depth, int maxRequests) {
        this.workload = workload;
        out = new RequestWriter(workload.keys());
        int count = workload.clientsWithin(clients);
        int passes = workload.passesPerBatch(depth);
        long wanted =
                Math.min(
                        maxRequests / workload.requestsPerPass(),
                        (long) PASSES_PER_KEY * workload.keys());
        for (out.client = 0; out.client < count; out.client++) {
            List<PreparedBatch> ring = new ArrayList<>();
            long bytes = 0;
            do {
                ring.add(batch(passes));
                bytes += ring.getLast().bytes().stream().mapToInt(ByteBuffer::limit).sum();
            } while (bytes < MAX_BYTES / count && (long) ring.size() * passes < wanted / count);
            scripts.add(new ClientScript(greeting(), ring));
        }
    }

    public Workload workload() {
        return workload;
    }

    List<ClientScript> scripts() {
        return scripts;
    }

    private PreparedBatch greeting() {
        List<ByteBuffer> bytes = new ArrayList<>();
        for (ConnectionRole role : workload.roles()) {
            role.greeting().forEach(request -> request.write(out));
            bytes.add(copy(out.take()));
        }
        return new PreparedBatch(
                bytes, workload.roles().stream().map(role -> role.greeting().size()).toList(), 0);
    }

    private PreparedBatch batch(int passes) {
        List<ByteBuffer> bytes = new ArrayList<>();
        List<Integer> replies = new ArrayList<>();
        for (ConnectionRole role : workload.roles()) {
            List<RequestTemplate> start =
                    role.equals(workload.roles().getLast()) ? workload.batchStart() : List.of();
            start.forEach(request -> request.write(out));
            for (int pass = 0; pass < passes; pass++) {
                out.beginPass(out.random.nextInt(workload.keys()));
                role.pass().forEach(request -> request.write(out));
            }
            bytes.add(copy(out.take()));
            replies.add(start.size() + passes * role.repliesPerPass());
        }
        return new PreparedBatch(
                List.copyOf(bytes), List.copyOf(replies), passes * workload.requestsPerPass());
    }

    /** A socket takes a direct buffer without copying it. */
    private static ByteBuffer copy(ByteBuffer bytes) {
        return ByteBuffer.allocateDirect(bytes.remaining()).put(bytes).flip();
    }
}
