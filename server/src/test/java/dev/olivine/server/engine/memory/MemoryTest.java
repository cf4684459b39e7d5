package dev.olivine.server.engine.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;
import dev.olivine.storage.keyspace.Snapshot;
import dev.olivine.storage.table.ArraySizes;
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
    @ValueSource(longs = {16, 64, 412, 901, 20_000, 1 << 20})
    void aHeapLoadsAllThatItAcceptedAndLeavesRoomForTheCollector(long megabytes) {
        long heap = megabytes * MB;
        for (boolean onDisk : List.of(false, true)) {
            for (HeapPlan plan :
                    List.of(HeapPlan.dedicated(heap, onDisk), HeapPlan.shared(heap, onDisk))) {
                assertThat(plan.dataBytes()).isPositive().isGreaterThan(plan.maxLoanBytes());
                assertThat(plan.loadBytes())
                        .isBetween(plan.ceilingBytes() + heap / 32, heap - heap / 16);
                assertThat(plan.loadBytes() - plan.ceilingBytes())
                        .as("the room for an element's second copy")
                        .isGreaterThanOrEqualTo(
                                Math.min(ArraySizes.SPARE_LOAD_BYTES, plan.dataBytes() / 2));
            }
        }
    }

    @Test
    void clientsBorrowWhatDataLeavesAndDataLeavesWhatTheyHaveBorrowed() {
        Keyspace keyspace = new Keyspace(1, false, InstantSource.system(), new Random(1));
        HeapPlan plan = new HeapPlan(8 * MB, 0, MB, MB, 4 * MB, false);
        ClientMemoryPool pool =
                new ClientMemoryPool(MB, DataLimit.of(keyspace, plan)::lendableBytes);
        DataLimit limit = new DataLimit(keyspace, plan, () -> 0, pool::borrowedBytes);
        ClientMemoryAccount client = new ClientMemoryAccount(pool);
        assertThat(client.reserve(3 * MB)).isTrue();

        LockedKeyspace locked = LockedKeyspace.ignoringExpiry(keyspace, ValueSupplier.NONE);
        locked.lock(Keyspace.ALL_SHARDS);
        locked.database(0)
                .put(keyspace.key(Bytes.of("k")), Bytes.of(new byte[6 * MB]), Entry.NO_DEADLINE);
        locked.unlock();

        assertThat(limit.admits(1)).isFalse();
        client.release(3 * MB);
        assertThat(limit.admits(1)).isTrue();
        assertThat(client.reserve(3 * MB)).isFalse();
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
        DataLimit limit = DataLimit.of(keyspace, new HeapPlan(2 * MB, 0, MB, 0, 0, false));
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
