package dev.olivine.storage.keyspace;

import dev.olivine.storage.AuxiliaryType;
import dev.olivine.storage.AuxiliaryValue;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.table.TableSegment;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToDoubleBiFunction;

/** The operations that span databases. Each of them needs every shard locked. */
public final class WholeKeyspace {
    private static final int KEYS_SAMPLED_PER_TABLE = 4;

    private final LockedKeyspace locked;
    private final Keyspace keyspace;

    WholeKeyspace(LockedKeyspace locked) {
        this.locked = locked;
        this.keyspace = locked.keyspace;
    }

    /** Empties every database. */
    public void clear() {
        for (int index = 0; index < keyspace.databases(); index++) {
            locked.database(index).clear();
        }
    }

    /** Returns how often a database that had keys was emptied. */
    public long flushes() {
        return Arrays.stream(locked.allShards()).mapToLong(shard -> shard.flushes).sum();
    }

    /** Returns how many keys at least one client watches. */
    public long watchedKeys() {
        long keys = 0;
        for (Shard shard : locked.allShards()) {
            keys += shard.watchedKeys();
        }
        return keys;
    }

    /** Returns the part of {@link Keyspace#usedBytes} that is not keys and values. */
    public long overheadBytes() {
        return keyspace.emptyBytes() + (long) sumOverTables((_, table) -> table.indexBytes());
    }

    /** Estimates what share of the keys that have a deadline are past it, from 0 to 1. */
    public double dueShare() {
        double due = sumOverTables(this::estimateDueKeys);
        return due == 0 ? 0 : due / sumOverTables((_, table) -> table.deadlines.count());
    }

    /** Tells the observers that every database was replaced by a load that they did not see. */
    public void announceReplacement() {
        for (int index = 0; index < keyspace.databases(); index++) {
            locked.observers.replaced(index);
        }
    }

    /** Replaces the sources of the function libraries. Their bytes are kept, not copied. */
    public void setLibraries(List<Bytes> sources) {
        if (locked.undoLog != null) {
            List<Bytes> old = keyspace.libraries;
            locked.undoLog.beforeWholeDatabase(() -> setLibraries(old));
        }
        locked.allShards()[0].changes++;
        locked.edits++;
        locked.memory.grownBytes +=
                sources.stream().mapToLong(Bytes::length).sum()
                        - keyspace.libraries.stream().mapToLong(Bytes::length).sum();
        keyspace.libraries = List.copyOf(sources);
    }

    /** Replaces the value of an auxiliary type. */
    public void setAuxiliary(AuxiliaryValue<?> value) {
        Map<String, AuxiliaryValue<?>> next = new TreeMap<>();
        keyspace.auxiliary.forEach(held -> next.put(held.type().name(), held));
        next.put(value.type().name(), value);
        replaceAuxiliary(next.values().stream().filter(held -> !held.isEmpty()).toList());
    }

    /** Drops the auxiliary values whose types pass a test. */
    public void dropAuxiliary(Predicate<AuxiliaryType<?>> test) {
        replaceAuxiliary(
                keyspace.auxiliary.stream().filter(held -> !test.test(held.type())).toList());
    }

    /** Takes a snapshot of this instant. */
    public Snapshot snapshot() {
        return snapshot(0, keyspace.databases());
    }

    /** Takes a snapshot of the databases from one index up to but not including another. */
    public Snapshot snapshot(int from, int to) {
        locked.allShards();
        if (keyspace.busyScriptGate.isAbandoned()) {
            throw new IllegalStateException("a script was stopped half-way");
        }
        return new Snapshot(locked, from, to);
    }

    private void replaceAuxiliary(List<AuxiliaryValue<?>> next) {
        List<AuxiliaryValue<?>> old = keyspace.auxiliary;
        if (old.equals(next)) {
            return;
        } else if (locked.undoLog != null) {
            locked.undoLog.beforeWholeDatabase(() -> replaceAuxiliary(old));
        }
        locked.allShards()[0].changes++;
        locked.edits++;
        locked.memory.grownBytes +=
                next.stream().mapToLong(AuxiliaryValue::heapBytes).sum()
                        - old.stream().mapToLong(AuxiliaryValue::heapBytes).sum();
        keyspace.auxiliary = next;
        keyspace.auxiliaryListeners.forEach(listener -> listener.accept(locked));
    }

    private double estimateDueKeys(Shard shard, KeyTable table) {
        long dueBefore = locked.dueBefore();
        if (!table.deadlines.mayHaveDue(dueBefore)) {
            return 0;
        }
        long[] locators = new long[KEYS_SAMPLED_PER_TABLE];
        int sampled = table.directory.sample(shard.random, true, locators, locators.length);
        int due = 0;
        for (int i = 0; i < sampled; i++) {
            due += table.entry(TableSegment.addressIn(locators[i])).deadline() < dueBefore ? 1 : 0;
        }
        return due == 0 ? 0 : (double) table.deadlines.count() * due / sampled;
    }

    private double sumOverTables(ToDoubleBiFunction<Shard, KeyTable> figure) {
        double sum = 0;
        for (Shard shard : locked.allShards()) {
            for (int database = 0; database < keyspace.databases(); database++) {
                KeyTable table = shard.table(database);
                if (table != null) {
                    sum += figure.applyAsDouble(shard, table);
                }
            }
        }
        return sum;
    }
}
