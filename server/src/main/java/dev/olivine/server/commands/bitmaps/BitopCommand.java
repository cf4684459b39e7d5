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

/** BITOP, which combines strings bit by bit. */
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

        /** Returns whether the operator combines the first source with the union of the others. */
        boolean comparesFirstWithRest() {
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
        } else if (operator.comparesFirstWithRest() && call.remaining() < 2) {
            throw CommandException.error(
                    "BITOP " + operator + " must be called with at least two source keys.");
        }
        int firstSource = call.position();
        int length = 0;
        while (call.hasNext()) {
            length = Math.max(length, Entry.lengthOrZero(call.db().read(call.nextKey())));
        }
        if (length == 0) {
            call.effects().deleteAndLog(destination);
        } else {
            // The destination may also be a source, so the result is built in a separate array and
            // then copied. That takes twice its length.
            BitOffsets.requireFit(destination, length);
            call.memory().require(2L * length);
            call.seek(firstSource);
            if (operator.isOnlyInRedis()) {
                // Valkey could not replay this operator, so log the result instead.
                call.memory().requireForLog(length);
                call.effects()
                        .putAndLog(destination, combine(call, operator, length), Entry.NO_DEADLINE);
            } else {
                call.db().put(destination, combine(call, operator, length), Entry.NO_DEADLINE);
            }
        }
        call.reply().integer(length);
    }

    private static Bytes combine(Call call, Operator operator, int length) {
        // Round up to whole words, so that the last one needs no special case.
        byte[] result = new byte[Math.ceilDiv(length, Long.BYTES) * Long.BYTES];
        if (operator.comparesFirstWithRest()) {
            Bytes first = nextSource(call);
            while (call.hasNext()) {
                merge(result, Operator.OR, nextSource(call));
            }
            merge(result, operator, first);
        } else if (operator == Operator.ONE) {
            keepBitsSetOnce(call, result);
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

    private static void keepBitsSetOnce(Call call, byte[] result) {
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
