package dev.olivine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.ThreadMXBean;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

class WatcherTest {
    private final AtomicLong now = new AtomicLong(1000);
    private final Olivine db =
            Olivine.builder().clock(() -> Instant.ofEpochMilli(now.get())).start();

    @AfterEach
    void close() {
        db.close();
    }

    @Test
    void everyKindOfChangeUnderThePrefixComesInOrderWithItsBatch() throws InterruptedException {
        Watcher watcher = db.watch("a:");
        db.execute("MSET", "a:1", "x", "b:1", "y", "a:2", "z");
        db.put("b:2", "unseen");
        db.execute("APPEND", "a:1", "y");
        db.execute("RENAME", "a:1", "a:3");
        db.execute("COPY", "a:3", "a:4", "DB", 1);
        db.expire("a:2", Duration.ofSeconds(1));
        now.addAndGet(1000);
        db.deleteExpiredKeys(Duration.ofSeconds(10));
        db.execute("DELPREFIX", "a");
        db.execute("SWAPDB", 0, 1);
        db.execute("FLUSHALL");
        List<List<Event>> batches = drain(watcher);
        assertThat(batches)
                .map(List::toString)
                .containsExactly(
                        "[PUT a:1=x, PUT a:2=z]",
                        "[PUT a:1=xy]",
                        "[PUT a:3=xy, DELETE a:1]",
                        "[EXPIRE a:2]",
                        "[DELETE a:3]",
                        "[RESET]",
                        "[RESET]");
        assertThat(batches)
                .map(batch -> batch.getFirst().batch())
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(batches.getFirst())
                .map(Event::batch)
                .containsOnly(batches.getFirst().getFirst().batch());
    }

    @Test
    void aSlowWatcherIsToldWhereItMissedBatchesAndOthersMissNone() throws InterruptedException {
        Watcher slow = db.watch(new byte[0], 500);
        Watcher roomy = db.watch("");
        IntStream.range(0, 100).forEach(i -> db.put("k", "" + i));
        assertThat(slow.take()).hasToString("[PUT k=0]");
        db.put("k", "fits again");
        db.put("k", "x".repeat(1000));
        assertThat(drain(slow))
                .map(List::toString)
                .containsExactly(
                        "[PUT k=1]", "[PUT k=2]", "[OVERFLOW]", "[PUT k=fits again]", "[OVERFLOW]");
        assertThat(drain(roomy)).hasSize(102);
    }

    @Test
    void anEditOfALongStringCopiesItOnlyForAWatcherOfItsKey() throws InterruptedException {
        int length = 4_000_000;
        db.execute("SETRANGE", "other", length - 1, "x");
        Watcher watcher = db.watch("watched");
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        IntStream.range(0, 10).forEach(i -> db.execute("SETRANGE", "other", i, "y"));
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(length);

        db.execute("SETRANGE", "watched", 100_000, "end");
        db.execute("SETRANGE", "watched", 0, "later");
        assertThat(watcher.take().getFirst().value())
                .isEqualTo(("\0".repeat(100_000) + "end").getBytes(UTF_8));
    }

    @Test
    void concurrentWritersOfAKeyAreSeenInTheOrderInWhichTheyRan() throws InterruptedException {
        Watcher watcher = db.watch("count");
        IntStream.range(0, 20_000).parallel().forEach(_ -> db.execute("INCR", "count"));
        assertThat(
                        drain(watcher).stream()
                                .map(batch -> Integer.valueOf(batch.getFirst().valueText()))
                                .toList())
                .isEqualTo(IntStream.rangeClosed(1, 20_000).boxed().toList());
    }

    @Test
    void aBatchThatIsRolledBackIsNoEvent() throws InterruptedException {
        Watcher watcher = db.watch("");
        try (Batch batch = db.batch()) {
            batch.put("k", "v");
        }
        assertThat(drain(watcher)).isEmpty();
    }

    @Test
    void closingTheStoreWakesAWaiterAndKeepsEarlierEvents() throws Exception {
        Watcher waited = db.watch("none");
        Watcher behind = db.watch("k");
        FutureTask<List<Event>> taken = new FutureTask<>(waited::take);
        Thread.ofPlatform().start(taken);
        db.put("k", "v");
        db.close();
        assertThat(taken.get()).isEmpty();
        assertThat(behind.hasEnded()).isFalse();
        assertThat(behind.take()).hasToString("[PUT k=v]");
        assertThat(behind.hasEnded()).isTrue();
    }

    @Test
    void anInterruptEndsAWaitAndAClosedWatcherGetsNothingMore() throws InterruptedException {
        Watcher watcher = db.watch("");
        Thread.currentThread().interrupt();
        assertThatExceptionOfType(InterruptedException.class).isThrownBy(watcher::take);
        db.put("before", "v");
        watcher.close();
        db.put("after", "v");
        assertThat(drain(watcher)).hasToString("[[PUT before=v]]");
    }

    private static List<List<Event>> drain(Watcher watcher) throws InterruptedException {
        List<List<Event>> batches = new ArrayList<>();
        for (var batch = watcher.poll(Duration.ZERO);
                !batch.isEmpty();
                batch = watcher.poll(Duration.ZERO)) {
            batches.add(batch);
        }
        return batches;
    }
}
