package dev.olivine.server.bitmaps;

import static dev.olivine.server.command.Category.BITMAP;
import static dev.olivine.server.command.Command.write;
import static dev.olivine.server.command.KeyUse.OVERWRITE;
import static dev.olivine.server.command.KeyUse.READ;

import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.Family;
import dev.olivine.server.command.KeySpec;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Entry;
import dev.olivine.storage.Key;

/** BITOP. */
public final class BitopCommand {
    private enum Operator {
        AND,
        OR,
        XOR,
        NOT;

        long apply(long result, long source) {
            return switch (this) {
                case AND -> result & source;
                case OR -> result | source;
                case XOR -> result ^ source;
                case NOT -> ~source;
            };
        }
    }

    private BitopCommand() {}

    public static Family family() {
        return new Family(
                "bitmap",
                write("bitop <AND | OR | XOR | NOT> destination key...")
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
                        .runs(BitopCommand::run));
    }

    private static void run(Call call) {
        Operator operator = nextOperator(call);
        Key destination = call.nextKey();
        if (operator == Operator.NOT && call.remaining() != 1) {
            throw CommandException.error("BITOP NOT must be called with a single source key.");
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
            Addressing.requireFit(destination, length);
            call.requireMemory(2L * length);
            call.seek(firstSource);
            call.db().put(destination, combine(call, operator, length), Entry.NO_DEADLINE);
        }
        call.reply().integer(length);
    }

    private static Bytes combine(Call call, Operator operator, int length) {
        // Whole words, so that the last needs no care.
        byte[] result = new byte[Math.ceilDiv(length, Long.BYTES) * Long.BYTES];
        Operator step = operator == Operator.NOT ? operator : Operator.OR;
        for (; call.hasNext(); step = operator) {
            Bytes source = Entry.valueOrEmpty(call.db().find(call.nextKey()));
            int end = step == Operator.AND ? length : source.length();
            for (int index = 0; index < end; index += Long.BYTES) {
                long word = (long) Bits.WORDS.get(result, index);
                Bits.WORDS.set(result, index, step.apply(word, Bits.word(source, index)));
            }
        }
        return new Bytes(result, 0, length);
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
