package dev.olivine.server.commands.bitmaps;

import static dev.olivine.server.dispatch.api.AclCategory.BITMAP;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.OVERWRITE;
import static dev.olivine.server.dispatch.api.KeyUse.READ;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;

/** BITOP. */
public final class BitopCommand {
    private enum Operator {
        AND,
        OR,
        XOR,
        NOT,
        DIFF,
        DIFF1,
        ANDOR,
        ONE;

        boolean isOnlyInRedis() {
            return compareTo(NOT) > 0;
        }

        /** Whether it sets the first source against the union of the others. */
        boolean contrasts() {
            return this == DIFF || this == DIFF1 || this == ANDOR;
        }

        long apply(long result, long source) {
            return switch (this) {
                case AND, ANDOR -> result & source;
                case OR -> result | source;
                case XOR, ONE -> result ^ source;
                case NOT -> ~source;
                case DIFF -> ~result & source;
                case DIFF1 -> result & ~source;
            };
        }
    }

    private BitopCommand() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "bitmap",
                write(
                                "bitop <AND | OR | XOR | NOT | DIFF | DIFF1 | ANDOR | ONE>"
                                        + " destination key...")
                        .minArity(4)
                        .keys(new KeySpec.Range(OVERWRITE, 2, 1, 1))
                        .keys(new KeySpec.Range(READ, 3, KeySpec.ALL, 1))
                        .withValue()
                        .grows()
                        .notifies("set")
                        .in(BITMAP)
                        .summary(
                                "Combines strings bit by bit, padded with zeros, and stores the"
                                        + " result.")
                        .differs("Adds DIFF, DIFF1, ANDOR and ONE from Redis 8.")
                        .runs(BitopCommand::run));
    }

    private static void run(Call call) {
        Operator operator = nextOperator(call);
        Key destination = call.nextKey();
        if (operator == Operator.NOT && call.remaining() != 1) {
            throw CommandException.error("BITOP NOT must be called with a single source key.");
        } else if (operator.contrasts() && call.remaining() < 2) {
            throw CommandException.error(
                    "BITOP " + operator + " must be called with at least two source keys.");
        }
        int firstSource = call.position();
        int length = 0;
        while (call.hasNext()) {
            length = Math.max(length, Entry.lengthOrZero(call.db().read(call.nextKey())));
        }
        if (length == 0) {
            call.deleteAndLog(destination);
        } else {
            // The result is made apart, since the destination may be a source, and then copied.
            BitOffsets.requireFit(destination, length);
            call.requireMemory(2L * length);
            call.seek(firstSource);
            if (operator.isOnlyInRedis()) {
                // Logged by its result, which Valkey can replay too.
                call.requireLogMemory(length);
                call.putAndLog(destination, combine(call, operator, length), Entry.NO_DEADLINE);
            } else {
                call.db().put(destination, combine(call, operator, length), Entry.NO_DEADLINE);
            }
        }
        call.reply().integer(length);
    }

    private static Bytes combine(Call call, Operator operator, int length) {
        // Whole words, so that the last needs no care.
        byte[] result = new byte[Math.ceilDiv(length, Long.BYTES) * Long.BYTES];
        if (operator.contrasts()) {
            Bytes first = nextSource(call);
            while (call.hasNext()) {
                merge(result, Operator.OR, nextSource(call));
            }
            merge(result, operator, first);
        } else if (operator == Operator.ONE) {
            keepLoneBits(call, result);
        } else {
            merge(result, operator == Operator.NOT ? operator : Operator.OR, nextSource(call));
            while (call.hasNext()) {
                merge(result, operator, nextSource(call));
            }
        }
        return new Bytes(result, 0, length);
    }

    private static void merge(byte[] result, Operator step, Bytes source) {
        int end = step == Operator.OR || step == Operator.XOR ? source.length() : result.length;
        for (int index = 0; index < end; index += Long.BYTES) {
            long word = (long) BitReader.WORDS.get(result, index);
            BitReader.WORDS.set(result, index, step.apply(word, BitReader.word(source, index)));
        }
    }

    private static void keepLoneBits(Call call, byte[] result) {
        long[] seen = new long[result.length / Long.BYTES];
        while (call.hasNext()) {
            Bytes source = nextSource(call);
            for (int index = 0; index < source.length(); index += Long.BYTES) {
                long word = BitReader.word(source, index);
                long lone = (long) BitReader.WORDS.get(result, index);
                BitReader.WORDS.set(
                        result, index, (lone & ~word) | (word & ~seen[index / Long.BYTES]));
                seen[index / Long.BYTES] |= word;
            }
        }
    }

    private static Bytes nextSource(Call call) {
        return Entry.valueOrEmpty(call.db().find(call.nextKey()));
    }

    private static Operator nextOperator(Call call) {
        for (Operator operator : Operator.values()) {
            if (call.accept(operator.name())) {
                return operator;
            }
        }
        throw CommandException.syntax();
    }
}
