package dev.olivine.persistence.aof;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.persistence.log.EffectSubscription;
import dev.olivine.persistence.log.EffectSubscription.CommittedUnit;
import dev.olivine.persistence.log.EffectSubscription.EndReason;
import dev.olivine.persistence.log.Effects;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.Keyspace;

import org.junit.jupiter.api.Test;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;

/** The test's thread plays the log's writer. */
class EffectPublisherTest {
    private final LogQueue queue =
            LogQueue.of(new Keyspace(1, false, InstantSource.system(), new Random(1)));

    @Test
    void withTheLogOffEffectsAreWantedOnlyWhileSomebodySubscribes() throws InterruptedException {
        assertThat(queue.wantsEffects()).isFalse();
        try (EffectSubscription subscription = queue.publisher().subscribe(1000)) {
            assertThat(queue.wantsEffects()).isTrue();
            assertThat(append("k")).isZero();
            assertThat(subscription.take().resp())
                    .hasToString("*2\r\n$6\r\nSELECT\r\n$1\r\n0\r\n*2\r\n$3\r\nDEL\r\n$1\r\nk\r\n");
        }
        assertThat(queue.wantsEffects()).isFalse();
    }

    @Test
    void aUnitIsHandedOutOnlyOnceItIsWritten() throws Exception {
        queue.use(LogQueue.QueueMode.ON);
        EffectSubscription subscription = queue.publisher().subscribe(1000);
        append("k");
        FutureTask<CommittedUnit> taken = new FutureTask<>(subscription::take);
        new Thread(taken).start();

        LogQueue.Write frame = queue.take(); // It returns once the reader waits for the log.
        assertThat(taken).isNotDone();
        queue.written(frame, 0);
        assertThat(taken.get().position()).isEqualTo(1);
    }

    @Test
    void unitsOfDifferentThreadsGetLogPositionsInTheOrderOfTheSubscription() throws Exception {
        queue.use(LogQueue.QueueMode.ON);
        List<Long> positions = new ArrayList<>();
        try (var _ = queue.publisher().subscribe(100_000)) {
            for (int i = 0; i < 20; i++) {
                FutureTask<Long> appended = new FutureTask<>(() -> append("k"));
                new Thread(appended).start();
                positions.add(appended.get());
            }
        }
        assertThat(positions).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void aReaderThatFallsBehindGetsAllUpToTheGapAndOthersGoOn() throws InterruptedException {
        EffectSubscription small = queue.publisher().subscribe(200);
        EffectSubscription large = queue.publisher().subscribe(2000);
        append("a");
        append("b");

        assertThat(small.ending()).isEqualTo(EndReason.OVERFLOWED);
        assertThat(small.take().position()).isEqualTo(large.take().position());
        append("c");
        assertThat(small.take()).isNull();
        assertThat(large.take().resp().toString()).endsWith("b\r\n");
        assertThat(large.ending()).isNull();
    }

    @Test
    void aUnitThatIsLargerThanAnyQueueEndsThemAndIsStillLogged() throws InterruptedException {
        queue.use(LogQueue.QueueMode.ON);
        EffectSubscription subscription = queue.publisher().subscribe(500);

        assertThat(append("k".repeat(5000))).isPositive();
        assertThat(queue.queuedBytes()).isGreaterThan(5000);
        assertThat(subscription.ending()).isEqualTo(EndReason.OVERFLOWED);
        assertThat(subscription.take()).isNull();
    }

    private long append(String key) {
        Effects effects = new Effects();
        effects.add(0, Bytes.of("DEL"), Bytes.of(key));
        return queue.append(effects);
    }
}
