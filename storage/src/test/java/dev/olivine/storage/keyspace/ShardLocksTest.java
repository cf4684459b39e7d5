package dev.olivine.storage.keyspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.storage.ValueSupplier;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;

@Timeout(60)
class ShardLocksTest {
    private static final int CONTENDED_SHARDS = 4;

    private final Keyspace keyspace = new Keyspace(1, false, InstantSource.system(), new Random(1));
    private final ShardLocks locks = keyspace.locks;
    private final LockedKeyspace client =
            LockedKeyspace.ignoringExpiry(keyspace, ValueSupplier.NONE);

    /** One for each contended shard, and guarded by it. */
    private final long[] counters = new long[CONTENDED_SHARDS];

    @Test
    void unitsOnOneShardOnSeveralAndOnAllExcludeEachOtherAndNoneIsLeftWaiting() throws Exception {
        List<FutureTask<Long>> workers = new ArrayList<>();
        for (int seed = 0; seed < 8; seed++) {
            Random random = new Random(seed);
            workers.add(new FutureTask<>(() -> count(random)));
            (seed % 2 == 0 ? Thread.ofVirtual() : Thread.ofPlatform()).start(workers.getLast());
        }
        long counted = 0;
        for (FutureTask<Long> worker : workers) {
            counted += worker.get();
        }
        assertThat(Arrays.stream(counters).sum()).isEqualTo(counted);
        assertThat(locks.holdsAny()).isFalse();
    }

    @Test
    void aUnitOnEveryShardSeesTheLatestPositionWhoeverStampedIt() {
        Random random = new Random(1);
        long latest = 0;
        for (int unit = 0; unit < 200; unit++) {
            client.lock(random.nextBoolean() ? Keyspace.ALL_SHARDS : 1L << random.nextInt(64));
            if (client.holdsEveryShard()) {
                assertThat(client.logPosition()).isEqualTo(latest);
            }
            if (random.nextBoolean()) {
                client.stamp(++latest);
            }
            client.unlock();
        }
    }

    @Test
    void aReservationOutlastsItsUnitsUntilAnotherThreadWaits() throws Exception {
        client.reserveShards();
        runUnit(1);
        assertThat(locks.holdsAny()).isTrue();

        FutureTask<Boolean> other =
                new FutureTask<>(
                        () -> {
                            locks.lock(2);
                            locks.unlock(2);
                            return true;
                        });
        Thread.ofPlatform().start(other);
        while (locks.holdsAny()) {
            runUnit(1);
        }
        assertThat(other.get()).isTrue();
    }

    @Test
    void aScriptThatBecomesBusyGivesUpItsReservation() {
        client.reserveShards();
        runUnit(Keyspace.ALL_SHARDS);
        assertThat(locks.holdsAny()).isTrue();

        client.lock(Keyspace.ALL_SHARDS);
        BusyScriptGate.close(client, new IllegalStateException());
        assertThat(locks.holdsAny()).isFalse();
        BusyScriptGate.open(client, false);
        client.unlock();
        assertThat(locks.holdsAny()).isFalse();
    }

    @Test
    void nothingIsReservedWhileAnotherThreadHoldsAShard() {
        CompletableFuture.runAsync(() -> locks.lock(4), task -> Thread.ofPlatform().start(task))
                .join();
        client.reserveShards();
        assertThat(locks.holdsAny()).isFalse();
    }

    @Test
    void aBusyScriptRefusesAUnitThatAskedForAReservation() {
        LockedKeyspace script = LockedKeyspace.ignoringExpiry(keyspace, ValueSupplier.NONE);
        RuntimeException busy = new IllegalStateException();
        script.lock(Keyspace.ALL_SHARDS);
        BusyScriptGate.close(script, busy);

        client.waitForBusyScript(false);
        client.reserveShards();
        assertThatThrownBy(() -> runUnit(1)).isSameAs(busy);
        assertThat(locks.holdsAny()).isFalse();
    }

    private void runUnit(long shardSet) {
        client.lock(shardSet);
        client.unlock();
    }

    @SuppressWarnings("ThreadPriorityCheck") // The yield lets others try to break in.
    private long count(Random random) {
        long counted = 0;
        for (int unit = 0; unit < 20_000; unit++) {
            long named = random.nextInt(1, 1 << CONTENDED_SHARDS);
            long shardSet = random.nextInt(4) == 0 ? Keyspace.ALL_SHARDS : named;
            if (shardSet != Keyspace.ALL_SHARDS || !locks.tryLockEveryShard()) {
                locks.lock(shardSet);
            }
            if (random.nextInt(8) == 0) {
                long again = random.nextBoolean() ? shardSet : Long.highestOneBit(named);
                locks.lock(again);
                locks.unlock(again);
            }
            for (long rest = named; rest != 0; rest &= rest - 1, counted++) {
                int shard = Long.numberOfTrailingZeros(rest);
                long before = counters[shard];
                if (random.nextInt(64) == 0) {
                    Thread.yield();
                }
                counters[shard] = before + 1;
            }
            locks.unlock(shardSet);
        }
        return counted;
    }
}
