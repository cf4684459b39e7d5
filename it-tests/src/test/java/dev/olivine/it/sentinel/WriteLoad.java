package dev.olivine.it.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Threads;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Writers that add numbers to one set, and remember which were acknowledged. Each keeps to a server
 * until that refuses or drops it, and then tries the next. That is the worst case for a handover:
 * an old primary gets writes for as long as it takes them.
 */
final class WriteLoad implements AutoCloseable {
    private static final String KEY = "acknowledged";
    private static final int WRITERS = 3;
    private static final Duration PACE = Duration.ofMillis(2);
    private static final int WRITES_AS_PROOF = 50;

    private final List<Integer> ports;
    private final AtomicLong next = new AtomicLong();
    private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
    private final Threads writers = new Threads();
    private volatile boolean stopped;

    WriteLoad(List<Integer> ports) {
        this.ports = ports;
        writers.start(WRITERS, _ -> write());
    }

    /** Asserts that writes go on, and that this server has each one that was acknowledged. */
    void assertNothingIsLostOn(int port) {
        int before = acknowledged.size();
        Await.until("writes go on", () -> acknowledged.size() > before + WRITES_AS_PROOF);
        Set<String> lost = new HashSet<>(acknowledged);
        try (Client client = new Client(port, Duration.ofSeconds(40))) {
            assertThat(client.info("replication")).containsEntry("role", "master");
            client.call("SMEMBERS", KEY).texts().forEach(lost::remove);
        }
        assertThat(lost).as("acknowledged writes that are lost").isEmpty();
    }

    @Override
    public void close() {
        stopped = true;
        writers.join();
    }

    private void write() {
        for (int turn = 0; !stopped; turn++) {
            try (Client client =
                    new Client(ports.get(turn % ports.size()), Duration.ofSeconds(5))) {
                while (!stopped && add(client)) {
                    LockSupport.parkNanos(PACE.toNanos());
                }
            } catch (UncheckedIOException gone) {
                // The server is down, or has dropped its clients.
            }
            LockSupport.parkNanos(10 * PACE.toNanos());
        }
    }

    private boolean add(Client client) {
        String number = "" + next.incrementAndGet();
        return !client.attempt("SADD", KEY, number).isError() && acknowledged.add(number);
    }
}
