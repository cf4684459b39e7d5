package dev.olivine.server.engine.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;
import dev.olivine.storage.keyspace.Snapshot;
import dev.olivine.storage.value.Entry;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.InstantSource;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;

class MemoryTest {
    private static final int MB = 1 << 20;

    @ParameterizedTest
    @ValueSource(longs = {1, 64L << 20, (1L << 30) + 1, 1L << 40})
    void theHeapForAMaxmemoryHoldsItAndLoadsWhatItAccepted(long maxmemory) {
        for (boolean valuesOnDisk : List.of(false, true)) {
            HeapPlan plan = HeapPlan.forData(maxmemory, valuesOnDisk);
            assertThat(plan.dataBytes()).isGreaterThanOrEqualTo(maxmemory);
            assertThat(plan.loadBytes()).isBetween(plan.ceilingBytes(), plan.heapBytes());
        }
    }

    @Test
    void aClientWithLargeRequestsLeavesRoomForOthersAndGivesAllBack() {
        ClientMemoryPool pool = new ClientMemoryPool(8 * MB);
        ClientMemoryAccount greedy = new ClientMemoryAccount(pool);
        ClientMemoryAccount ordinary = new ClientMemoryAccount(pool);
        assertThat(greedy.reserve(7 * MB)).isTrue();
        assertThat(greedy.reserve(1)).isFalse();
        assertThat(ordinary.reserve(1000)).isTrue();
        greedy.close();
        greedy.release(MB);
        assertThat(pool.usedBytes()).isEqualTo(1000);
    }

    @Test
    void keysThatOnlyASnapshotStillHoldsDelayAWriteButDoNotRefuseIt() throws Exception {
        Keyspace keyspace = new Keyspace(1, false, InstantSource.system(), new Random(1));
        DataLimit limit = new DataLimit(keyspace, () -> 0, 2 * MB, 3 * MB, 3 * MB);
        LockedKeyspace locked = LockedKeyspace.ignoringExpiry(keyspace, ValueSupplier.NONE);
        locked.lock(Keyspace.ALL_SHARDS);
        locked.database(0)
                .put(keyspace.key(Bytes.of("k")), Bytes.of(new byte[2 * MB]), Entry.NO_DEADLINE);
        locked.memory().publish();
        assertThat(limit.admits(1)).isFalse();
        Snapshot snapshot = locked.whole().snapshot();
        locked.whole().clear();
        locked.unlock();

        FutureTask<Boolean> admitted =
                new FutureTask<>(
                        () -> {
                            limit.awaitSnapshot(2 * MB);
                            return limit.admits(2 * MB);
                        });
        Thread writer = Thread.ofPlatform().start(admitted);
        while (writer.isAlive() && writer.getState() != Thread.State.WAITING) {
            Thread.onSpinWait();
        }
        assertThat(admitted).isNotDone();
        snapshot.close();
        assertThat(admitted.get()).isTrue();
    }
}
