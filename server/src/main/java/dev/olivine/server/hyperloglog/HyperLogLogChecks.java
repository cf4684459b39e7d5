package dev.olivine.server.hyperloglog;

import static dev.olivine.server.command.Category.ADMIN;
import static dev.olivine.server.command.Category.DANGEROUS;
import static dev.olivine.server.command.Category.HYPERLOGLOG;
import static dev.olivine.server.command.Command.control;
import static dev.olivine.server.command.Command.write;
import static dev.olivine.server.command.KeyUse.READ_AND_RETIME;

import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.Family;
import dev.olivine.server.command.Flag;
import dev.olivine.server.command.KeySpec;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Entry;
import dev.olivine.storage.Key;

import java.util.Arrays;
import java.util.Locale;

/** PFDEBUG and PFSELFTEST, which look inside the encodings. */
public final class HyperLogLogChecks {
    private static final int TESTED_ELEMENTS = 1_000_000;

    /** Six times the standard error. */
    private static final double TOLERANCE = 6 * 1.04 / Math.sqrt(Format.REGISTERS);

    private HyperLogLogChecks() {}

    public static Family family() {
        return new Family(
                "hyperloglog",
                write("pfdebug <DECODE | ENCODING | GETREG | TODENSE> key")
                        .arity(3)
                        .keys(new KeySpec.Range(READ_AND_RETIME, 2, 1, 1))
                        .withValue()
                        .grows()
                        .flags(Flag.ADMIN)
                        .in(HYPERLOGLOG, ADMIN, DANGEROUS)
                        .summary("Shows a HyperLogLog's insides. The last two make it dense.")
                        .differs("No SIMD.")
                        .runs(HyperLogLogChecks::debug),
                control("pfselftest")
                        .flags(Flag.ADMIN)
                        .in(HYPERLOGLOG, ADMIN, DANGEROUS)
                        .summary("Checks both encodings and the estimate on a million elements.")
                        .runs(HyperLogLogChecks::selfTest));
    }

    private static void debug(Call call) {
        String action = call.nextText();
        Key key = call.nextKey();
        Entry entry = call.db().find(key);
        if (entry == null) {
            throw CommandException.error("The specified key does not exist");
        }
        Bytes value = Format.checked(entry.value());
        boolean dense = Format.isDense(value);
        switch (action.toLowerCase(Locale.ROOT)) {
            case "encoding" -> call.reply().status(dense ? "dense" : "sparse");
            case "decode" -> {
                if (dense) {
                    throw CommandException.error("HLL encoding is not sparse");
                }
                call.reply().bulk(Sparse.describe(value));
            }
            case "todense" -> {
                makeDense(call, key, value, entry.deadline());
                call.reply().flag(!dense);
            }
            case "getreg" -> {
                byte[] registers = Format.registers(value);
                makeDense(call, key, value, entry.deadline());
                call.reply().array(registers.length);
                for (byte rank : registers) {
                    call.reply().integer(rank);
                }
            }
            default -> throw CommandException.error("Unknown PFDEBUG subcommand '" + action + "'");
        }
    }

    private static void makeDense(Call call, Key key, Bytes value, long deadline) {
        if (!Format.isDense(value)) {
            call.requireRoomToPatch(key, Dense.LENGTH);
            call.requireLogMemory(Dense.LENGTH);
            call.event(null);
            call.putAndLog(key, Bytes.of(Dense.of(value, Format.registers(value))), deadline);
        }
    }

    /** Feeds a sketch, which starts sparse and turns dense, and a plain array beside it. */
    private static void selfTest(Call call) {
        Sketch sketch = new Sketch(Sparse.EMPTY, HyperLogLogCommands.REPLAY_MAX_SPARSE_BYTES);
        byte[] expected = new byte[Format.REGISTERS];
        Bytes element = Bytes.of(new byte[Long.BYTES]);
        long checkpoint = 1;
        for (long added = 1; added <= TESTED_ELEMENTS; added++) {
            Format.WORDS.set(element.array(), 0, added);
            Observation seen = Observation.of(element);
            sketch.raise(seen.register(), seen.rank());
            expected[seen.register()] = (byte) Math.max(expected[seen.register()], seen.rank());
            if (added == checkpoint) {
                check(Format.registers(Format.checked(sketch.edited())), expected, added);
                checkpoint *= 10;
            }
        }
        call.reply().ok();
    }

    private static void check(byte[] registers, byte[] expected, long added) {
        if (!Arrays.equals(registers, expected)) {
            throw CommandException.error("TESTFAILED wrong registers after " + added + " elements");
        }
        long estimate = Estimator.estimate(registers);
        if (Math.abs(estimate - added) > TOLERANCE * added) {
            throw CommandException.error("TESTFAILED counted " + added + " as " + estimate);
        }
    }
}
