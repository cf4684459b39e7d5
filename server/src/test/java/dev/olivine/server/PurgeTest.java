package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.server.engine.ClientEvents;
import dev.olivine.server.engine.ClientPause;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.Evictor;
import dev.olivine.server.engine.ExpiryPruner;
import dev.olivine.server.engine.ReplicationRole;
import dev.olivine.server.engine.memory.DataLimit;
import dev.olivine.server.engine.memory.HeapPlan;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;

import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.time.Instant;
import java.util.Random;

/** A pruner with no timer beside it, so that its counts are exact. */
class PurgeTest {
    @Test
    void purgesWithNoTimeToSpareGoOnFromEachOtherAndCountEachKeyOnce() {
        Keyspace keyspace = new Keyspace(2, false, () -> Instant.ofEpochMilli(1000), new Random(1));
        LockedKeyspace locked = LockedKeyspace.ignoringExpiry(keyspace, ValueSupplier.NONE);
        locked.lock(Keyspace.ALL_SHARDS);
        for (int i = 0; i < 30_000; i++) {
            locked.database(i % 2)
                    .put(keyspace.key(Bytes.of("k" + i)), Bytes.EMPTY, i % 3 == 0 ? 2000 : 500);
        }
        locked.unlock();
        DataLimit limit = DataLimit.of(keyspace, HeapPlan.forReplay(1 << 30));
        ExpiryPruner pruner =
                new ExpiryPruner(
                        new Engine(
                                keyspace,
                                EffectLog.NONE,
                                null,
                                ClientEvents.NONE,
                                limit,
                                new Evictor(() -> Evictor.NO_EVICTION),
                                new ReplicationRole(ReplicationRole.RoleState.PRIMARY),
                                new ClientPause(),
                                _ -> {}));

        long removed = 0;
        for (int call = 0; call < 100; call++) {
            long count = pruner.prune(Duration.ZERO);
            assertThat(count).isBetween(1L, 1000L);
            removed += count;
        }
        assertThat(pruner.prune(Duration.ofDays(1))).isPositive().isEqualTo(20_000 - removed);
        assertThat(pruner.prune(Duration.ofDays(1))).isZero();
    }
}
