package dev.olivine.server.dispatch.runner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.server.telemetry.CoarseClock;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;

import org.junit.jupiter.api.Test;

import java.time.Instant;
import java.util.Random;

class PipelineClockTest {
    private long millis = 100;
    private long tick = 1;
    private final Keyspace keyspace =
            new Keyspace(1, false, () -> Instant.ofEpochMilli(millis), new Random(1));
    private final PipelineClock clock = new PipelineClock(() -> tick);
    private final LockedKeyspace pipeline = newClient();

    PipelineClockTest() {
        pipeline.readClockOnlyIf(clock::needsReading);
    }

    @Test
    void aReadingServesUntilMoreRequestsArrive() {
        assertThat(timeAfterAMillisecond(pipeline)).isEqualTo(101);
        assertThat(timeAfterAMillisecond(pipeline)).isEqualTo(101);
        clock.endBatch();
        assertThat(timeAfterAMillisecond(pipeline)).isEqualTo(103);
    }

    @Test
    void aReadingEndsWithItsTick() {
        assertThat(timeAfterAMillisecond(pipeline)).isEqualTo(101);
        tick++;
        assertThat(timeAfterAMillisecond(pipeline)).isEqualTo(102);
    }

    @Test
    void everyUnitReadsTheClockWhileNothingTicks() {
        tick = CoarseClock.STOPPED;
        assertThat(timeAfterAMillisecond(pipeline)).isEqualTo(101);
        assertThat(timeAfterAMillisecond(pipeline)).isEqualTo(102);
    }

    @Test
    void aUnitNeverHasAnEarlierTimeThanAnotherClientsBeforeIt() {
        assertThat(timeAfterAMillisecond(pipeline)).isEqualTo(101);
        assertThat(timeAfterAMillisecond(newClient())).isEqualTo(102);
        assertThat(timeAfterAMillisecond(pipeline)).isEqualTo(102);
    }

    private LockedKeyspace newClient() {
        return new LockedKeyspace(keyspace, (_, _) -> {}, ValueSupplier.NONE);
    }

    private long timeAfterAMillisecond(LockedKeyspace client) {
        millis++;
        client.lock(1);
        try {
            return client.now();
        } finally {
            client.unlock();
        }
    }
}
