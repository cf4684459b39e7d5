package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.persistence.log.Log;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.Evictor;
import dev.olivine.server.engine.Pause;
import dev.olivine.server.engine.Pruner;
import dev.olivine.server.engine.Role;
import dev.olivine.server.feed.Feed;
import dev.olivine.server.memory.DataLimit;
import dev.olivine.server.pubsub.Channels;
import dev.olivine.server.settings.EventClasses;
import dev.olivine.server.tracking.Tracking;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Keyspace;
import dev.olivine.storage.Unit;
import dev.olivine.storage.ValueSupplier;

import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.time.Instant;
import java.util.Random;

/** A pruner with no timer beside it, so that its counts are exact. */
class PurgeTest {
    @Test
    void purgesWithNoTimeToSpareGoOnFromEachOtherAndCountEachKeyOnce() {
        Keyspace keyspace = new Keyspace(2, false, () -> Instant.ofEpochMilli(1000), new Random(1));
        Unit unit = Unit.ignoringExpiry(keyspace, ValueSupplier.NONE);
        unit.lock(Keyspace.ALL_SHARDS);
        for (int i = 0; i < 30_000; i++) {
            unit.database(i % 2)
                    .put(keyspace.key(Bytes.of("k" + i)), Bytes.EMPTY, i % 3 == 0 ? 2000 : 500);
        }
        unit.unlock();
        DataLimit limit = new DataLimit(keyspace, () -> 0, 1 << 30, 1 << 30, 1 << 30);
        Pruner pruner =
                new Pruner(
                        new Engine(
                                keyspace,
                                Log.NONE,
                                null,
                                new Feed(Log.NONE),
                                new Channels(Log.NONE),
                                new Tracking(() -> 0, 0),
                                () -> EventClasses.NONE,
                                limit,
                                new Evictor(Evictor.NEVER),
                                new Role(Role.Standing.PRIMARY),
                                new Pause(),
                                (_, _) -> {},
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
