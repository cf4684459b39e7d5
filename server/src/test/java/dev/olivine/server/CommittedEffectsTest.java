package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.log.EffectSubscription;
import dev.olivine.persistence.log.EffectSubscription.CommittedUnit;
import dev.olivine.persistence.log.EffectSubscription.EndReason;
import dev.olivine.persistence.sync.SnapshotTransfers.BackupWithEffects;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;

/** A snapshot and the effects that follow it make a replica of the server. */
class CommittedEffectsTest {
    private static final int CAPACITY_BYTES = 1 << 20;

    private final MemoryDisk disk = new MemoryDisk(1);
    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);
    private final RandomCommands commands =
            new RandomCommands(new Random(3), now, RandomCommands.SHORT_VALUES);

    @ParameterizedTest
    @CsvSource({"yes,no", "no,yes"})
    void theyFollowClientsAfterARestartWithTheLogOnOrOffAndAcrossASwitch(String first, String then)
            throws Exception {
        try (TestServer earlier = new TestServer(disk, now, "--appendonly", first)) {
            writeAtRandom(earlier);
            earlier.client.call("SAVE");
        }
        try (TestServer server = new TestServer(disk, now, "--appendonly", first);
                BackupWithEffects followed = follow(server)) {
            writeAtRandom(server);
            assertThat(server.client.call("CONFIG SET appendonly " + then)).isEqualTo("+OK");
            writeAtRandom(server);
            assertRebuilds(server, followed);
        }
    }

    @Test
    void theyFollowAPrimarysStreamButNotWhatIsRolledBack() throws Exception {
        try (TestServer replica = new TestServer(disk, now);
                FakePrimary primary = new FakePrimary()) {
            primary.lead(replica.client, FakePrimary.snapshotAfter(List.of("SET k 1")));
            try (BackupWithEffects followed = follow(replica)) {
                primary.replicate("INCR k", "MULTI", "SELECT 1", "RPUSH l a b", "SADD s a", "EXEC");
                primary.stream("MULTI", "SET undone 1", "SELECT 20", "EXEC");
                replica.client.await("ROLE", "halted");
                assertThat(replica.client.state()).containsOnlyKeys("0/k", "1/l", "1/s");
                assertRebuilds(replica, followed);
            }
        }
    }

    @Test
    void aWriteThatTheLogLostIsLeftOut() throws Exception {
        disk.cannotMap();
        try (TestServer server = new TestServer(disk, now);
                BackupWithEffects followed = follow(server)) {
            server.client.call("SET before 1");
            disk.fault =
                    (step, _) -> {
                        if (step.equals("write")) {
                            throw new IOException("full");
                        }
                    };
            assertThat(server.client.call("SET lost 1")).startsWith("-MISCONF");
            disk.fault = (_, _) -> {};
            server.client.await("SET after 1", "+OK");
            assertThat(server.client.state()).containsOnlyKeys("0/before", "0/after");
            assertRebuilds(server, followed);
        }
    }

    @Test
    void aFullSyncEndsThem() throws Exception {
        try (TestServer server = new TestServer(disk, now);
                FakePrimary primary = new FakePrimary();
                BackupWithEffects followed = follow(server)) {
            primary.lead(server.client, FakePrimary.snapshotAfter(List.of("SET k 1")));
            assertThat(followed.effects().ending()).isEqualTo(EndReason.DATA_REPLACED);
            assertThat(followed.effects().take()).isNull();
        }
    }

    private static BackupWithEffects follow(TestServer server) throws IOException {
        return server.server.persistence().transfers().backUpAndSubscribe(CAPACITY_BYTES);
    }

    private void writeAtRandom(TestServer server) throws IOException {
        for (int batch = 0; batch < 10; batch++) {
            server.client.pipeline(commands.next(false));
            now.addAndGet(50);
        }
    }

    private void assertRebuilds(TestServer server, BackupWithEffects followed) throws Exception {
        var expected = server.client.state();
        EffectSubscription effects = followed.effects();
        effects.close();
        try (TestServer copy = new TestServer(new MemoryDisk(2), now);
                FakePrimary primary = new FakePrimary()) {
            primary.lead(
                    copy.client,
                    new String(followed.snapshot().content().readAllBytes(), ISO_8859_1));
            List<Long> positions = new ArrayList<>();
            for (CommittedUnit unit = effects.take(); unit != null; unit = effects.take()) {
                positions.add(unit.position());
                primary.write(unit.resp().toString());
                primary.offset += unit.resp().length();
            }
            primary.replicate();
            assertThat(positions).isNotEmpty().isSorted().doesNotHaveDuplicates();
            assertThat(copy.client.state()).isEqualTo(expected);
        }
    }
}
