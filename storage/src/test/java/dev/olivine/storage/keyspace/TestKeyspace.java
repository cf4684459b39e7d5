package dev.olivine.storage.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.table.SlabAllocator;
import dev.olivine.storage.table.TableSegment;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.Member;
import dev.olivine.storage.value.MemberCollection;
import dev.olivine.storage.value.MemberCursor;

import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A keyspace with every shard locked, and a clock that the test moves. */
final class TestKeyspace implements ValueSupplier, ValueTiering.Backing {
    private long now = 1_000_000;
    final List<String> expired = new ArrayList<>();
    final Keyspace keyspace;
    final LockedKeyspace locked;

    /** The values on disk. An address is an index, counted from 1. */
    private final List<byte[]> disk = new ArrayList<>();

    TestKeyspace(long seed) {
        this(seed, false);
    }

    TestKeyspace(long seed, boolean valuesOnDisk) {
        keyspace = new Keyspace(2, valuesOnDisk, () -> Instant.ofEpochMilli(now), new Random(seed));
        locked = new LockedKeyspace(keyspace, (_, key) -> expired.add(key.toString()), this);
        locked.lock(Keyspace.ALL_SHARDS);
    }

    @Override
    public Bytes read(ValueLocation location) {
        Bytes value = Bytes.of(disk.get((int) location.address() - 1));
        assertThat(location.matches(value)).isTrue();
        return value;
    }

    @Override
    public boolean holds(ValueLocation location) {
        return true;
    }

    @Override
    public void write(int database, Entry entry) {
        entry.locate(store(entry.value()));
    }

    /** Puts a value on the disk, and returns its address. */
    long store(Bytes value) {
        disk.add(value.toArray());
        return disk.size();
    }

    /** Moves each shard's sweep on by a stretch. */
    void cool(long bytes) {
        for (int shard = 0; shard < Keyspace.SHARDS; shard++) {
            locked.tiering().offload(shard, bytes, false, this);
        }
    }

    long now() {
        return now;
    }

    void advance(long millis) {
        locked.unlock();
        now += millis;
        locked.lock(Keyspace.ALL_SHARDS);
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
        return locked.database(0);
    }

    void put(String name, long deadline) {
        db().put(key(name), Bytes.of("value"), deadline);
    }

    /** Prunes until nothing is due, and returns the number of samples that took. */
    int prune() {
        int samples = 0;
        for (int shard = 0; shard < Keyspace.SHARDS; shard++) {
            while (KeySampler.removeExpired(locked, shard, now) >= 0) {
                samples++;
            }
        }
        return samples;
    }

    /** Checks that the allocators have handed out exactly the blocks that the tables hold. */
    void checkAllocators() {
        for (Shard shard : keyspace.shards) {
            for (int database = 0; database < keyspace.databases(); database++) {
                KeyTable table = shard.table(database);
                if (table != null && !table.hasFrozenOrder()) {
                    assertThat(slabBytesOf(table)).isEqualTo(table.slabs().usedBytes());
                }
            }
        }
    }

    private static long slabBytesOf(KeyTable table) {
        long[] bytes = {0};
        TableSegment.Visitor counter =
                (segment, slot) ->
                        bytes[0] +=
                                SlabAllocator.isLone(segment.address(slot))
                                        ? 0
                                        : table.entry(segment, slot).heapBytes();
        for (int at = 0; at < Key.END_POSITION; ) {
            at = table.visit(at, Integer.MAX_VALUE, counter);
        }
        return bytes[0];
    }

    static List<Member> members(MemberCollection collection) {
        List<Member> members = new ArrayList<>();
        for (MemberCursor each = collection.cursor(); each.next(); ) {
            members.add(each.member());
        }
        return members;
    }

    static long liveHeap() {
        // The serial collector leaves some dead objects in place, except in every fourth run.
        for (int run = 0; run < 4; run++) {
            ManagementFactory.getMemoryMXBean().gc();
        }
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
