package dev.olivine.server.commands.hyperloglog;

import static dev.olivine.server.dispatch.api.AclCategory.HYPERLOGLOG;
import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.INSERT;
import static dev.olivine.server.dispatch.api.KeyUse.READ;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_INSERT;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_RETIME;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.function.LongSupplier;

/** PFADD, PFCOUNT and PFMERGE. */
public final class HyperLogLogCommands {
    /** The limit under which a log is replayed, here and by a peer with its default settings. */
    public static final long REPLAY_MAX_SPARSE_BYTES = 3000;

    private static final Bytes SETRANGE = Bytes.of("SETRANGE");
    private static final Bytes ESTIMATE_OFFSET =
            Bytes.of(Integer.toString(HyperLogLogHeader.ESTIMATE_AT));

    private final LongSupplier maxSparseBytes;

    public HyperLogLogCommands(LongSupplier maxSparseBytes) {
        this.maxSparseBytes = maxSparseBytes;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "hyperloglog",
                write("pfadd key [element...]")
                        .minArity(2)
                        .key(INSERT)
                        .withValue()
                        .grows()
                        .fast()
                        .in(HYPERLOGLOG)
                        .summary("Adds elements, and says whether the HyperLogLog changed.")
                        .differs("Damage anywhere in a sparse one is an error.")
                        .runs(this::add),
                read("pfcount key...")
                        .minArity(2)
                        .allKeys(READ_AND_RETIME)
                        .withValue()
                        .in(HYPERLOGLOG)
                        .passedOn()
                        .summary("Estimates the number of distinct elements in a union.")
                        .differs("A register above 51 is an error.")
                        .runs(HyperLogLogCommands::count),
                write("pfmerge destination [source...]")
                        .minArity(2)
                        .key(READ_AND_INSERT)
                        .withValue()
                        .keys(new KeySpec.Range(READ, 2, KeySpec.ALL, 1))
                        .withValue()
                        .grows()
                        .notifies("pfadd")
                        .in(HYPERLOGLOG)
                        .summary("Adds the elements of some HyperLogLogs to another.")
                        .runs(this::merge));
    }

    private void add(Call call) {
        Key key = call.nextKey();
        Entry entry = call.db().find(key);
        Bytes value = valueOf(entry);
        if (HyperLogLogHeader.isDense(value) && addInPlace(call, key, value)) {
            return;
        }
        HyperLogLog sketch = new HyperLogLog(value, maxSparseBytes.getAsLong());
        boolean changed = entry == null;
        while (call.hasNext()) {
            RegisterUpdate seen = RegisterUpdate.of(call.nextBytes());
            changed |= sketch.raise(seen.register(), seen.rank());
        }
        if (changed) {
            store(call, key, entry, sketch);
        }
        call.reply().flag(changed);
    }

    /**
     * Spares the copy of 12 KB in the usual case, where one patch at most is needed. Otherwise it
     * does nothing and returns false, for a watcher must not see half of a command.
     */
    private static boolean addInPlace(Call call, Key key, Bytes value) {
        int first = call.position();
        RegisterUpdate rising = null;
        while (call.hasNext()) {
            RegisterUpdate seen = RegisterUpdate.of(call.nextBytes());
            if (DenseRegisters.rank(value, seen.register()) < seen.rank()) {
                if (rising != null || HyperLogLogHeader.cachedEstimate(value) >= 0) {
                    call.seek(first);
                    return false;
                }
                rising = seen;
            }
        }
        if (rising != null) {
            byte[] group = new byte[DenseRegisters.GROUP_BYTES];
            DenseRegisters.writeGroup(value, rising.register(), rising.rank(), group, 0);
            call.requireRoomToPatch(key, DenseRegisters.LENGTH);
            call.db().patch(key, DenseRegisters.groupAt(rising.register()), Bytes.of(group));
        }
        call.reply().flag(rising != null);
        return true;
    }

    private static void count(Call call) {
        if (call.remaining() > 1) {
            byte[] union = new byte[HyperLogLogHeader.REGISTERS];
            raiseToRest(call, union);
            call.reply().integer(CardinalityEstimator.estimate(union));
            return;
        }
        Key key = call.nextKey();
        Entry entry = call.db().read(key);
        Bytes value = valueOf(entry);
        long estimate = HyperLogLogHeader.cachedEstimate(value);
        if (entry != null && estimate < 0) {
            estimate = CardinalityEstimator.estimate(HyperLogLogHeader.registers(value));
            // A read makes no room in memory, so it must not bring a value back from disk.
            if (entry.coldLocation() == null && call.db().readsMayWrite()) {
                cache(call, key, estimate);
            }
        }
        call.reply().integer(estimate);
    }

    private static void cache(Call call, Key key, long estimate) {
        byte[] word = new byte[Long.BYTES];
        HyperLogLogHeader.WORDS.set(word, 0, estimate);
        call.event(null);
        call.db().patch(key, HyperLogLogHeader.ESTIMATE_AT, Bytes.of(word));
        call.logAs(SETRANGE, key, ESTIMATE_OFFSET, Bytes.of(word));
    }

    private void merge(Call call) {
        byte[] union = new byte[HyperLogLogHeader.REGISTERS];
        boolean anyDense = raiseToRest(call, union);
        call.seek(1);
        Key key = call.nextKey();
        Entry entry = call.db().find(key);
        Bytes value = valueOf(entry);
        Bytes start = anyDense ? Bytes.of(DenseRegisters.of(value, union)) : value;
        HyperLogLog sketch = new HyperLogLog(start, maxSparseBytes.getAsLong());
        for (int register = 0; !anyDense && register < HyperLogLogHeader.REGISTERS; register++) {
            if (union[register] > 0) {
                sketch.raise(register, union[register]);
            }
        }
        store(call, key, entry, sketch);
        call.reply().ok();
    }

    /** Raises registers to those of each remaining key. Returns whether any of them is dense. */
    private static boolean raiseToRest(Call call, byte[] registers) {
        boolean anyDense = false;
        while (call.hasNext()) {
            Bytes value = valueOf(call.db().read(call.nextKey()));
            HyperLogLogHeader.raise(registers, value);
            anyDense |= HyperLogLogHeader.isDense(value);
        }
        return anyDense;
    }

    private static void store(Call call, Key key, @Nullable Entry old, HyperLogLog sketch) {
        Bytes value = sketch.edited();
        long deadline = old == null ? Entry.NO_DEADLINE : old.deadline();
        call.requireRoomToPatch(key, value.length());
        if (sketch.differsUnder(REPLAY_MAX_SPARSE_BYTES)) {
            call.requireLogMemory(value.length());
            call.putAndLog(key, value, deadline);
        } else {
            call.db().put(key, value, deadline);
        }
    }

    private static Bytes valueOf(@Nullable Entry entry) {
        return entry == null ? SparseRegisters.EMPTY : HyperLogLogHeader.checked(entry.value());
    }
}
