package dev.olivine.server.commands.hyperloglog;

import static dev.olivine.server.dispatch.api.AclCategory.HYPERLOGLOG;
import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.INSERT;
import static dev.olivine.server.dispatch.api.KeyUse.READ;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_INSERT;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_RETIME;

import dev.olivine.protocol.Request;
import dev.olivine.server.commands.strings.SpareBuffer;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/** PFADD, PFCOUNT and PFMERGE. */
public final class HyperLogLogCommands {
    /** The {@code hll-sparse-max-bytes} that replay uses, and the default in Valkey and Redis. */
    public static final long REPLAY_MAX_SPARSE_BYTES = 3000;

    /** More patches than this cost as much as a copy of a dense string. */
    private static final int MAX_PATCHES = 12;

    private static final Bytes SETRANGE = Bytes.of("SETRANGE");
    private static final Bytes ESTIMATE_OFFSET =
            Bytes.of(Integer.toString(HyperLogLogHeader.ESTIMATE_AT));

    private final LongSupplier maxSparseBytes;
    private final SpareBuffer<RegisterUnion> unions = new SpareBuffer<>(RegisterUnion::new);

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
                        .atOffsets(HyperLogLogCommands::guessRegister)
                        .runs(this::add),
                read("pfcount key...")
                        .minArity(2)
                        .allKeys(READ_AND_RETIME)
                        .withValue()
                        .in(HYPERLOGLOG)
                        .passedOn()
                        .summary("Estimates the number of distinct elements in a union.")
                        .differs("A register above 51 is an error.")
                        .runs(this::count),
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

    /** Returns where a dense string has the register of the first element, or of the second. */
    private static long guessRegister(Request request, boolean second) {
        int word = second ? 3 : 2;
        if (word >= request.count()) {
            return 0;
        }
        Bytes element = Arguments.word(request, word);
        return DenseRegisters.groupAt(RegisterUpdate.of(element).register());
    }

    private void add(Call call) {
        Key key = call.nextKey();
        Entry entry = call.db().find(key);
        Bytes value =
                entry == null
                        ? SparseRuns.EMPTY
                        : HyperLogLogHeader.withCheckedHeader(
                                entry.prefix(HyperLogLogHeader.MAX_LENGTH + 1));
        if (HyperLogLogHeader.isDense(value) && addInPlace(call, key, entry, value)) {
            return;
        }
        HyperLogLog hll = new HyperLogLog(value, maxSparseBytes.getAsLong());
        boolean changed = entry == null;
        while (call.hasNext()) {
            RegisterUpdate update = RegisterUpdate.of(call.nextBytes());
            changed |= hll.raise(update.register(), update.rank());
        }
        if (changed) {
            store(call, key, entry, hll.edited(), hll.differsUnder(REPLAY_MAX_SPARSE_BYTES));
        }
        call.reply().flag(changed);
    }

    /**
     * Runs PFADD on a dense value without copying its 12 KB, if few registers rise. Otherwise it
     * changes nothing and returns false.
     */
    private static boolean addInPlace(Call call, Key key, @Nullable Entry entry, Bytes value) {
        int first = call.position();
        List<RegisterUpdate> rising = new ArrayList<>(0);
        while (call.hasNext()) {
            RegisterUpdate update = RegisterUpdate.of(call.nextBytes());
            if (DenseRegisters.rank(value, update.register()) < update.rank()) {
                if (rising.size() == MAX_PATCHES) {
                    call.seek(first);
                    return false;
                }
                rising.add(update);
            }
        }
        if (!rising.isEmpty()) {
            call.memory().requireToPatch(key, entry, DenseRegisters.LENGTH);
            call.db().patch(key, DenseRegisters.patches(value, rising));
        }
        call.reply().flag(!rising.isEmpty());
        return true;
    }

    private void count(Call call) {
        if (call.remaining() > 1) {
            RegisterUnion merger = unions.take();
            call.reply()
                    .integer(CardinalityEstimator.estimate(merger.merge(remainingValues(call))));
            unions.give(merger);
            return;
        }
        Key key = call.nextKey();
        Entry entry = call.db().read(key);
        Bytes value = valueOf(entry);
        long estimate = HyperLogLogHeader.cachedEstimate(value);
        if (entry != null && estimate < 0) {
            estimate = CardinalityEstimator.estimate(value);
            // A read command does not evict, so it must not pull a value from disk back into memory
            // by writing to it.
            if (entry.coldLocation() == null && call.db().readsMayWrite()) {
                cache(call, key, estimate);
            }
        }
        call.reply().integer(estimate);
    }

    private static void cache(Call call, Key key, long estimate) {
        byte[] word = new byte[Long.BYTES];
        HyperLogLogHeader.WORDS.set(word, 0, estimate);
        call.events().name(null);
        call.db().patch(key, HyperLogLogHeader.ESTIMATE_AT, Bytes.of(word));
        call.effects().logAs(SETRANGE, key, ESTIMATE_OFFSET, Bytes.of(word));
    }

    private void merge(Call call) {
        List<Bytes> values = remainingValues(call);
        RegisterUnion merger = unions.take();
        Bytes union = merger.merge(values);
        call.seek(1);
        Key key = call.nextKey();
        Entry entry = call.db().find(key);
        if (RegisterUnion.hasDense(values)) {
            store(call, key, entry, HyperLogLogHeader.markStale(union), false);
        } else {
            // The bytes of a sparse result depend on the order of the edits, which is Valkey's.
            HyperLogLog hll = new HyperLogLog(values.getFirst(), maxSparseBytes.getAsLong());
            for (int register = DenseRegisters.nextRanked(union, 0);
                    register < HyperLogLogHeader.REGISTERS;
                    register = DenseRegisters.nextRanked(union, register + 1)) {
                hll.raise(register, DenseRegisters.rank(union, register));
            }
            store(call, key, entry, hll.edited(), hll.differsUnder(REPLAY_MAX_SPARSE_BYTES));
        }
        unions.give(merger);
        call.reply().ok();
    }

    private static List<Bytes> remainingValues(Call call) {
        List<Bytes> values = new ArrayList<>(call.remaining());
        while (call.hasNext()) {
            values.add(valueOf(call.db().read(call.nextKey())));
        }
        return values;
    }

    /** Stores a value. If a replay of the request might give other bytes, it logs the value. */
    private static void store(
            Call call, Key key, @Nullable Entry old, Bytes value, boolean replayMayDiffer) {
        long deadline = old == null ? Entry.NO_DEADLINE : old.deadline();
        call.memory().requireToPatch(key, old, value.length());
        if (replayMayDiffer) {
            call.memory().requireForLog(value.length());
            call.effects().putAndLog(key, value, deadline);
        } else {
            call.db().put(key, value, deadline);
        }
    }

    private static Bytes valueOf(@Nullable Entry entry) {
        return entry == null
                ? SparseRuns.EMPTY
                : HyperLogLogHeader.checked(entry.prefix(HyperLogLogHeader.MAX_LENGTH + 1));
    }
}
