package dev.olivine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;

class BatchTest {
    private final AtomicLong now = new AtomicLong(1_800_000_000_000L);
    private final Olivine.Builder builder =
            Olivine.builder().clock(() -> Instant.ofEpochMilli(now.get()));
    private final Olivine db = builder.start();

    @AfterEach
    void close() {
        db.close();
    }

    @Test
    void aBatchDoesWhatTheSameCallsWouldDoOneByOne() {
        Random random = new Random(1);
        try (Olivine model = builder.start()) {
            for (int round = 0; round < 2_000; round++) {
                try (Batch batch = db.batch()) {
                    for (int step = random.nextInt(8); step >= 0; step--) {
                        Function<Store, Object> call = randomCall(random);
                        assertThat(call.apply(batch))
                                .as("round %d", round)
                                .isEqualTo(call.apply(model));
                    }
                    batch.commit();
                }
                now.addAndGet(random.nextInt(4));
                for (String key : List.of("k0", "k1", "k2")) {
                    assertThat(db.get(key)).isEqualTo(model.get(key));
                    assertThat(db.ttl(key)).isEqualTo(model.ttl(key));
                }
            }
        }
    }

    private static Function<Store, Object> randomCall(Random random) {
        String key = "k" + random.nextInt(3);
        String value = "v" + random.nextInt(100);
        Duration ttl = Duration.ofMillis(random.nextInt(-1, 8));
        int kind = random.nextInt(8);
        return store -> {
            switch (kind) {
                case 0 -> store.put(key, value);
                case 1 -> store.put(key, value, ttl.plusMillis(2));
                case 2 -> {
                    switch (store) {
                        case Batch batch -> batch.delete(key);
                        case Olivine direct -> direct.delete(key);
                    }
                }
                case 3 -> {
                    return store.expire(key, ttl);
                }
                case 4 -> {
                    return store.persist(key);
                }
                default -> {
                    return Arrays.asList(store.get(key), store.ttl(key), store.exists(key));
                }
            }
            return "done";
        };
    }

    @Test
    void nobodyElseSeesTheWritesBeforeTheCommitOrAfterARollback() {
        Batch rolledBack = db.batch();
        rolledBack.put("a", "1");
        assertThat(db.exists("a")).isFalse();
        rolledBack.rollback();
        assertThatIllegalStateException().isThrownBy(rolledBack::commit);
        assertThatIllegalStateException().isThrownBy(() -> rolledBack.get("a"));
        try (Batch closed = db.batch()) {
            closed.put("b", "1");
        }
        assertThat(db.stats().keys()).isZero();
    }

    @Test
    void arraysAreCopiedAndATtlRunsFromThePut() {
        byte[] bytes = {1};
        db.put("brief", "old");
        try (Batch batch = db.batch()) {
            batch.put(bytes, bytes, Duration.ofSeconds(10));
            batch.get(bytes)[0] = 2;
            bytes[0] = 3;
            batch.put("brief", "new", Duration.ofSeconds(1));
            now.addAndGet(2_000);
            assertThat(batch.get("brief")).isNull();
            batch.commit();
        }
        assertThat(db.get(new byte[] {1})).containsExactly(1);
        assertThat(db.ttl(new byte[] {1})).hasSeconds(8);
        assertThat(db.exists("brief")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SET held new",
                "DEL held",
                "PERSIST held",
                "SET absent new",
                "FLUSHALL",
                "time"
            })
    void aChangeToAKeyThatWasReadIsAConflict(String change) {
        db.put("held", "old", Duration.ofSeconds(1));
        try (Batch batch = db.batch()) {
            assertThat(batch.get("held")).isEqualTo("old");
            assertThat(batch.exists("absent")).isFalse();
            batch.put("result", "1");
            String[] words = change.split(" ", -1);
            if (change.equals("time")) {
                now.addAndGet(1_001);
            } else {
                db.execute(words[0], Arrays.stream(words).skip(1).toArray());
            }
            assertThatExceptionOfType(ConflictException.class).isThrownBy(batch::commit);
        }
        assertThat(db.exists("result")).isFalse();
    }

    @Test
    void blindWritesAndReadsOfThemNeverConflict() {
        try (Batch batch = db.batch()) {
            batch.put("a", "ours");
            batch.delete("b");
            assertThat(batch.expire("a", Duration.ofSeconds(1))).isTrue();
            assertThat(batch.get("b")).isNull();
            db.execute("MSET", "a", "theirs", "b", "theirs");
            batch.commit();
        }
        assertThat(db.executeText("MGET", "a", "b")).isEqualTo(Arrays.asList("ours", null));
    }

    @Test
    void aReadOnlyBatchRefusesWritesAndChecksItsReads() {
        try (Batch batch = db.readOnlyBatch()) {
            assertThatIllegalStateException().isThrownBy(() -> batch.put("k", "v"));
            assertThatIllegalStateException().isThrownBy(() -> batch.delete("k"));
            assertThatIllegalStateException().isThrownBy(() -> batch.persist("k"));
            assertThatIllegalStateException().isThrownBy(() -> batch.expire("k", Duration.ZERO));
            assertThat(batch.get("k")).isNull();
            db.put("k", "v");
            assertThatExceptionOfType(ConflictException.class).isThrownBy(batch::commit);
        }
    }

    @Test
    void theWriteThatWouldPassTheLimitIsRefusedAndTheRestCommits() {
        byte[] half = new byte[Batch.MAX_BYTES / 2];
        try (Batch batch = db.batch()) {
            batch.put(new byte[] {1}, half);
            batch.put(new byte[] {1}, half);
            assertThatThrownBy(() -> batch.put(new byte[] {2}, half)).hasMessageContaining("64 MB");
            batch.commit();
        }
        assertThat(db.stats().keys()).isOne();
    }

    @Test
    void aBatchThatTheStoreRefusesChangesNothing() {
        db.put("kept", "v");
        db.execute("CONFIG", "SET", "maxmemory", 1);
        try (Batch batch = db.batch()) {
            batch.delete("kept");
            batch.put("new", "v");
            assertThatThrownBy(batch::commit).hasMessageStartingWith("OOM");
        }
        assertThat(db.executeText("KEYS", "*")).isEqualTo(List.of("kept"));
    }

    @Test
    void threadsCanShareABatch() {
        try (Batch batch = db.batch()) {
            IntStream.range(0, 20_000)
                    .parallel()
                    .forEach(i -> batch.put("k" + i, "" + batch.get("absent" + i)));
            batch.commit();
        }
        assertThat(db.stats().keys()).isEqualTo(20_000);
    }

    @Test
    void concurrentTransfersKeepTheTotalAlsoAcrossMergesAndARestart(@TempDir Path directory)
            throws Exception {
        try (Olivine bank = builder.directory(directory).start();
                ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            bank.execute("MSET", "0", 100, "1", 100, "2", 100, "3", 100, "transfers", 0);
            List<Future<?>> tellers = new ArrayList<>();
            for (int teller = 0; teller < 8; teller++) {
                Random random = new Random(teller);
                tellers.add(threads.submit(() -> transfer(bank, random, 50)));
            }
            while (!tellers.stream().allMatch(Future::isDone)) {
                try (Batch audit = bank.readOnlyBatch()) {
                    int total = total(audit);
                    audit.commit();
                    assertThat(total).isEqualTo(400);
                } catch (ConflictException e) {
                    // That total may be of two moments.
                }
                bank.merge();
            }
            for (Future<?> teller : tellers) {
                teller.get();
            }
        }
        try (Olivine bank = builder.start()) {
            assertThat(total(bank)).isEqualTo(400);
            assertThat(bank.get("transfers")).isEqualTo("400");
        }
    }

    private static void transfer(Olivine bank, Random random, int times) {
        int done = 0;
        while (done < times) {
            try (Batch batch = bank.batch()) {
                add(batch, "" + random.nextInt(4), -7);
                add(batch, "" + random.nextInt(4), 7);
                add(batch, "transfers", 1);
                batch.commit();
                done++;
            } catch (ConflictException e) {
                // Another teller came first.
            }
        }
    }

    private static void add(Store store, String key, int amount) {
        store.put(key, Integer.toString(Integer.parseInt(store.get(key)) + amount));
    }

    private static int total(Store store) {
        return IntStream.range(0, 4).map(i -> Integer.parseInt(store.get("" + i))).sum();
    }
}
