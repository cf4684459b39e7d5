package dev.olivine.storage.keyspace;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.HashValue;

import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

class PrefetcherTest {
    private static final int CHANGES = 60_000;
    private static final int FIELDS = 2000;

    private final TestKeyspace store = new TestKeyspace(1);
    private final List<Key> keys = store.namesInOneShard(3000).stream().map(store::key).toList();

    /** It takes no lock, so it may follow an address into bytes that now mean anything. */
    @Test
    void itNeverThrowsWhileTablesGrowShrinkAndMove() {
        store.locked.unlock();
        CompletableFuture<Void> writer =
                CompletableFuture.runAsync(this::write, task -> Thread.ofPlatform().start(task));
        Prefetcher prefetcher = new Prefetcher(store.keyspace);
        Random random = new Random(2);
        while (!writer.isDone()) {
            byte[] field = field(random).array();
            for (int i = 0; i < Prefetcher.BATCH; i++) {
                prefetcher.add(
                        keys.get(i == 0 ? 0 : random.nextInt(keys.size())).hash(), i % 4 < 3);
                prefetcher.addFollowing(false, 0, field.length);
                prefetcher.addOffsets(random.nextInt(40_000), random.nextLong());
            }
            prefetcher.fetch(0, field);
        }
        assertThat(writer).isCompleted();
    }

    /** The first key is a hash, and the others are strings of random bytes. */
    private void write() {
        Random random = new Random(1);
        byte[] noise = new byte[40_000];
        random.nextBytes(noise);
        store.locked.lock(Keyspace.ALL_SHARDS);
        for (int change = 1; change <= CHANGES; change++) {
            Key key = keys.get(random.nextInt(1, keys.size()));
            Bytes value = new Bytes(noise, change % 999, random.nextInt(1 << random.nextInt(16)));
            HashValue hash = store.db().changing().hash(keys.getFirst());
            if (change / 5000 % 2 == 0) {
                hash.put(field(random), value, NO_DEADLINE);
                store.db().put(key, value, NO_DEADLINE);
            } else {
                hash.remove(field(random));
                store.db().delete(key);
                Defragmenter.step(store.locked, 0, Defragmenter.Tolerance.LOW);
            }
            if (change % 22_000 == 0) {
                store.db().clear();
            }
        }
        store.locked.unlock();
    }

    private static Bytes field(Random random) {
        return Bytes.of("f" + random.nextInt(FIELDS));
    }
}
