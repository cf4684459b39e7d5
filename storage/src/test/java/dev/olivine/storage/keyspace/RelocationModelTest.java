package dev.olivine.storage.keyspace;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;

import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** Changes the keys of values on disk between the steps of a relocation, in seeded orders. */
class RelocationModelTest {
    private static final int NAMES = 6;

    private record Stored(int database, Key key, Bytes value, long address) {}

    /** The addresses of the files that the base replaces. */
    private final Set<Long> replaced = new HashSet<>();

    /** The addresses of the increment that follows it. */
    private final Set<Long> later = new HashSet<>();

    private TestKeyspace store;
    private Random random;

    @Test
    void everyKeyKeepsItsValueAndNonePointsIntoTheOldFiles() {
        for (int seed = 0; seed < 2_000; seed++) {
            store = new TestKeyspace(seed, true);
            random = new Random(seed);
            ValueTiering tiering = store.locked.tiering();
            replaced.clear();
            later.clear();
            for (int i = 0; i < 2 * NAMES; i++) {
                replaced.add(putCold());
            }
            List<Stored> base = contents();
            Collections.shuffle(base, random);

            tiering.beginRelocation(address -> !later.contains(address));
            for (Stored each : base) {
                changeKeys();
                tiering.relocate(each.database(), each.key(), store.store(each.value()));
            }
            for (Key key : tiering.movedKeys()) {
                changeKeys();
                tiering.relocateMoved(key);
            }
            tiering.endRelocation();

            assertThat(contents())
                    .as("seed %d", seed)
                    .noneMatch(each -> replaced.contains(each.address()));
            assertThat(store.keyspace.pinnedBytes()).isZero();
        }
    }

    private void changeKeys() {
        boolean rollsBack = random.nextInt(4) == 0;
        if (rollsBack) {
            store.locked.allowRollBack();
        }
        for (int changes = random.nextInt(4); changes > 0; changes--) {
            switch (random.nextInt(20)) {
                case 0 -> anyDatabase().clear();
                case 1, 2 -> store.db().swapWith(1);
                case 3, 4 -> anyDatabase().delete(anyKey());
                case 5, 6, 7 -> later.add(putCold());
                default -> move(anyDatabase(), anyKey(), anyDatabase(), anyKey());
            }
        }
        if (rollsBack) {
            store.locked.rollBack();
        }
    }

    private static void move(Database source, Key from, Database target, Key to) {
        Entry entry = source.find(from);
        if (entry != null && (source.index() != target.index() || !from.equals(to))) {
            source.move(from, entry, target, to);
        }
    }

    private long putCold() {
        Bytes value = Bytes.of(("" + random.nextLong()).repeat(10));
        long address = store.store(value);
        store.locked.tiering().loadFrom(value.array(), address);
        anyDatabase().put(anyKey(), value, NO_DEADLINE);
        return address;
    }

    /** Reading a value fails if its address leads to another. */
    private List<Stored> contents() {
        List<Stored> contents = new ArrayList<>();
        for (int i = 0; i < 2 * NAMES; i++) {
            Key key = store.key("k" + i / 2);
            Entry entry = store.locked.database(i % 2).find(key);
            if (entry != null) {
                contents.add(new Stored(i % 2, key, entry.value(), entry.packed().diskAddress()));
            }
        }
        return contents;
    }

    private Database anyDatabase() {
        return store.locked.database(random.nextInt(2));
    }

    private Key anyKey() {
        return store.key("k" + random.nextInt(NAMES));
    }
}
