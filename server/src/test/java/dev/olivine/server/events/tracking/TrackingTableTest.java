package dev.olivine.server.events.tracking;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.server.events.tracking.TrackingOptions.TrackingMode;
import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;

class TrackingTableTest {
    private final List<Long> told = new ArrayList<>();

    @Test
    void aChangeIsToldToExactlyTheClientsThatHaveReadTheKeySinceItsLast() {
        TrackingTable table = new TrackingTable(() -> 0, Long.MAX_VALUE);
        Map<Long, TrackedClient> clients = new HashMap<>();
        Map<Bytes, Set<Long>> readers = new HashMap<>();
        Random random = new Random(1);
        for (int step = 0; step < 5000; step++) {
            long id = 1L + random.nextInt(20);
            TrackedClient client = clients.computeIfAbsent(id, _ -> start(table, id));
            Bytes key = Bytes.of("k" + random.nextInt(30));
            int action = random.nextInt(30);
            if (action == 0) {
                client.stop();
                clients.remove(id);
                readers.values().removeIf(ids -> ids.remove(id) && ids.isEmpty());
            } else if (action < 4) {
                told.clear();
                table.changed(key, 0);
                assertThat(told)
                        .containsExactlyInAnyOrderElementsOf(
                                Objects.requireNonNullElse(readers.remove(key), Set.of()));
            } else {
                client.remember(key);
                readers.computeIfAbsent(key, _ -> new HashSet<>()).add(id);
            }
            assertThat(table.totals().keys()).isEqualTo(readers.size());
            assertThat(table.totals().items())
                    .isEqualTo(readers.values().stream().mapToLong(Set::size).sum());
        }
    }

    @Test
    void aClientHoldsOnToFewKeysThatAreNoLongerTracked() {
        TrackingTable table = new TrackingTable(() -> 100, Long.MAX_VALUE);
        TrackedClient client = start(table, 1);
        for (int i = 0; i < 10_000; i++) {
            client.remember(Bytes.of("k" + i));
        }
        assertThat(told).hasSize(9900);
        assertThat(client.keys).hasSizeBetween(100, 151);
    }

    @Test
    void readersCountTowardsTheMemoryLimit() {
        TrackingTable table = new TrackingTable(() -> 0, 10_000);
        for (int id = 1; id <= 1000; id++) {
            start(table, id).remember(Bytes.of("popular"));
            assertThat(table.totals().items()).isLessThan(200);
        }
    }

    private TrackedClient start(TrackingTable table, long id) {
        return table.start(
                id,
                new TrackingOptions(TrackingMode.READS, 0, false),
                target -> {
                    told.add(target);
                    return null;
                });
    }
}
