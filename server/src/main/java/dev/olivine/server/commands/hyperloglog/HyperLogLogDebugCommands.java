package dev.olivine.server.commands.hyperloglog;

import static dev.olivine.server.dispatch.api.AclCategory.ADMIN;
import static dev.olivine.server.dispatch.api.AclCategory.DANGEROUS;
import static dev.olivine.server.dispatch.api.AclCategory.HYPERLOGLOG;
import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_RETIME;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandFlag;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** PFDEBUG and PFSELFTEST, which look inside the encodings. */
public final class HyperLogLogDebugCommands {
    private static final int TESTED_ELEMENTS = 1_000_000;

    /** Six times the standard error. */
    private static final double TOLERANCE = 6 * 1.04 / Math.sqrt(HyperLogLogHeader.REGISTERS);

    private HyperLogLogDebugCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "hyperloglog",
                write("pfdebug <DECODE | ENCODING | GETREG | TODENSE> key")
                        .arity(3)
                        .keys(new KeySpec.Range(READ_AND_RETIME, 2, 1, 1))
                        .withValue()
                        .grows()
                        .flags(CommandFlag.ADMIN)
                        .in(HYPERLOGLOG, ADMIN, DANGEROUS)
                        .summary("Shows a HyperLogLog's insides. The last two make it dense.")
                        .differs("No SIMD.")
                        .runs(HyperLogLogDebugCommands::debug),
                control("pfselftest")
                        .flags(CommandFlag.ADMIN)
                        .in(HYPERLOGLOG, ADMIN, DANGEROUS)
                        .summary("Checks both encodings and the estimate on a million elements.")
                        .runs(HyperLogLogDebugCommands::selfTest));
    }

    private static void debug(Call call) {
        String action = call.nextText();
        Key key = call.nextKey();
        Entry entry = call.db().find(key);
        if (entry == null) {
            throw CommandException.error("The specified key does not exist");
        }
        Bytes value = HyperLogLogHeader.checked(entry.prefix(HyperLogLogHeader.MAX_LENGTH + 1));
        boolean dense = HyperLogLogHeader.isDense(value);
        switch (action.toLowerCase(Locale.ROOT)) {
            case "encoding" -> call.reply().status(dense ? "dense" : "sparse");
            case "decode" -> {
                if (dense) {
                    throw CommandException.error("HLL encoding is not sparse");
                }
                call.reply().bulk(SparseRuns.describe(value));
            }
            case "todense" -> {
                makeDense(call, key, entry, value);
                call.reply().flag(!dense);
            }
            case "getreg" -> {
                byte[] registers = registers(value);
                makeDense(call, key, entry, value);
                call.reply().array(registers.length);
                for (byte rank : registers) {
                    call.reply().integer(rank);
                }
            }
            default -> throw CommandException.error("Unknown PFDEBUG subcommand '" + action + "'");
        }
    }

    private static void makeDense(Call call, Key key, Entry entry, Bytes value) {
        if (!HyperLogLogHeader.isDense(value)) {
            call.memory().requireToPatch(key, entry, DenseRegisters.LENGTH);
            call.memory().requireForLog(DenseRegisters.LENGTH);
            call.events().name(null);
            call.effects().putAndLog(key, RegisterUnion.of(List.of(value)), entry.deadline());
        }
    }

    /**
     * Compares a HyperLogLog, as it grows from sparse to dense, with a plain array of registers.
     */
    private static void selfTest(Call call) {
        HyperLogLog hll =
                new HyperLogLog(SparseRuns.EMPTY, HyperLogLogCommands.REPLAY_MAX_SPARSE_BYTES);
        byte[] expected = new byte[HyperLogLogHeader.REGISTERS];
        Bytes element = Bytes.of(new byte[Long.BYTES]);
        long checkpoint = 1;
        for (long added = 1; added <= TESTED_ELEMENTS; added++) {
            HyperLogLogHeader.WORDS.set(element.array(), 0, added);
            RegisterUpdate update = RegisterUpdate.of(element);
            hll.raise(update.register(), update.rank());
            expected[update.register()] =
                    (byte) Math.max(expected[update.register()], update.rank());
            if (added == checkpoint) {
                check(HyperLogLogHeader.checked(hll.edited()), expected, added);
                checkpoint *= 10;
            }
        }
        call.reply().ok();
    }

    /** Returns the rank of each register in a byte of its own. */
    private static byte[] registers(Bytes value) {
        Bytes dense = RegisterUnion.of(List.of(value));
        byte[] registers = new byte[HyperLogLogHeader.REGISTERS];
        for (int register = 0; register < registers.length; register++) {
            registers[register] = (byte) DenseRegisters.rank(dense, register);
        }
        return registers;
    }

    private static void check(Bytes value, byte[] expected, long added) {
        if (!Arrays.equals(registers(value), expected)) {
            throw CommandException.error("TESTFAILED wrong registers after " + added + " elements");
        }
        long estimate = CardinalityEstimator.estimate(value);
        if (Math.abs(estimate - added) > TOLERANCE * added) {
            throw CommandException.error("TESTFAILED counted " + added + " as " + estimate);
        }
    }
}
