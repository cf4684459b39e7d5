package dev.olivine.storage.keyspace;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.LargeString;

import org.junit.jupiter.api.Test;

import java.lang.management.ManagementFactory;

/** What an operation allocates stands in for how long it takes. */
class LargeStringTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final int LENGTH = 8 << 20;

    private final TestKeyspace store = new TestKeyspace(1);
    private final Key key = store.key("k");
    private final Bytes value = Bytes.of(new byte[LENGTH]);

    @Test
    void itTakesItsOwnSize() {
        long before = store.locked.memory().usedBytes();
        store.db().put(key, value, NO_DEADLINE);
        assertThat(store.locked.memory().usedBytes() - before)
                .isBetween((long) LENGTH, LENGTH + LENGTH / 1000L);
    }

    @Test
    void renamingCopyingAndOverwritingAllocateNoSecondString() {
        Key other = store.key("other");
        store.db().put(key, value, NO_DEADLINE);
        assertThat(allocatedBy(() -> store.db().put(key, value, NO_DEADLINE)))
                .isLessThan(LENGTH / 8);
        assertThat(allocatedBy(() -> store.db().move(key, store.db().find(key), store.db(), other)))
                .isLessThan(LENGTH / 8);
        assertThat(allocatedBy(() -> store.db().putCopy(key, store.db().find(other))))
                .isLessThan(LENGTH / 8);

        store.db().patch(key, 5, Bytes.of("x"));
        assertThat(store.db().find(other).value()).isEqualTo(value);
    }

    @Test
    void stringsThatComeAndGoReuseEachOthersChunks() {
        Key other = store.key("other");
        store.db().put(store.key("bystander"), Bytes.of("x"), NO_DEADLINE);
        Runnable churn =
                () -> {
                    for (int i = 0; i < 100; i++) {
                        store.db().put(key, value.slice(0, 300_000), NO_DEADLINE);
                        store.db().put(key, value.slice(0, 40_000), NO_DEADLINE);
                        store.db().put(other, value.slice(0, 200_000), NO_DEADLINE);
                        store.db().delete(other);
                    }
                };
        assertThat(allocatedBy(churn)).isLessThan(100 * 500_000 / 10);
    }

    @Test
    void chunksThatAnotherKeyStillHasAreNotReused() {
        Key moved = store.key("moved");
        Key copy = store.key("copy");
        store.db().put(key, value, NO_DEADLINE);
        store.db().move(key, store.db().find(key), store.db(), moved);
        store.db().putCopy(copy, store.db().find(moved));
        store.db().delete(moved);
        store.db().put(key, Bytes.of("x".repeat(LENGTH)), NO_DEADLINE);
        assertThat(store.db().find(copy).value().equals(value)).isTrue();
    }

    @Test
    void aWriteDuringASnapshotCopiesOneChunk() {
        store.db().put(key, value, NO_DEADLINE);
        try (Snapshot snapshot = store.locked.whole().snapshot()) {
            store.db().patch(key, LENGTH / 2, Bytes.of("x"));
            assertThat(store.keyspace.retainedBytes())
                    .isBetween((long) LargeString.CHUNK_BYTES, 2L * LargeString.CHUNK_BYTES);
            assertThat(snapshot.next().entries().getFirst().value()).isEqualTo(value);
        }
        assertThat(store.db().find(key).range(LENGTH / 2 - 1, LENGTH / 2 + 1)).hasToString("\0x");
    }

    private static long allocatedBy(Runnable action) {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        action.run();
        return THREADS.getCurrentThreadAllocatedBytes() - before;
    }
}
