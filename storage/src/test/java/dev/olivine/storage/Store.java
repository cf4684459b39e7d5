package dev.olivine.storage;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A keyspace with every shard locked, and a clock that the test moves. */
final class Store {
    private long now = 1_000_000;
    final List<String> expired = new ArrayList<>();
    final Keyspace keyspace;
    final Unit unit;

    Store(long seed) {
        keyspace = new Keyspace(2, () -> Instant.ofEpochMilli(now), new Random(seed));
        unit = new Unit(keyspace, (_, key) -> expired.add(key.toString()));
        unit.lock(Keyspace.ALL_SHARDS);
    }

    long now() {
        return now;
    }

    void advance(long millis) {
        unit.unlock();
        now += millis;
        unit.lock(Keyspace.ALL_SHARDS);
    }

    Key key(String name) {
        return keyspace.key(Bytes.of(name));
    }

    /** Names of keys that all fall in one shard, so that its table is large. */
    List<String> namesInOneShard(int count) {
        List<String> names = new ArrayList<>();
        for (int i = 0; names.size() < count; i++) {
            if (key("k" + i).shard() == 0) {
                names.add("k" + i);
            }
        }
        return names;
    }

    Database db() {
        return unit.database(0);
    }

    void put(String name, long deadline) {
        db().put(key(name), Bytes.of("value"), deadline);
    }

    /** Prunes until nothing is due, and returns the number of samples that took. */
    int prune() {
        int samples = 0;
        for (int shard = 0; shard < Keyspace.SHARDS; shard++) {
            while (unit.prune(shard)) {
                samples++;
            }
        }
        return samples;
    }
}
