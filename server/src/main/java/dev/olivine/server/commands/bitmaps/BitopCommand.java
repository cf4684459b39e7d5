package dev.olivine.server.commands.bitmaps;

import static dev.olivine.server.dispatch.api.AclCategory.BITMAP;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.OVERWRITE;
import static dev.olivine.server.dispatch.api.KeyUse.READ;

import dev.olivine.server.commands.strings.SpareBuffer;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;

import java.util.ArrayList;
import java.util.List;

/** BITOP, which combines strings bit by bit. */
public final class BitopCommand {
    /** A larger array is not kept, since a weak reference would delay its collection. */
    private static final int MAX_SPARE_BYTES = 2 * 1024 * 1024;

    private static final BitOperator[] OPERATORS = BitOperator.values();

    private final SpareBuffer<BitmapCombiner> combiners = new SpareBuffer<>(BitmapCombiner::new);

    public CommandFamily family() {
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
                        .runs(this::run));
    }

    private void run(Call call) {
        BitOperator operator = nextOperator(call);
        Key destination = call.nextKey();
        if (operator == BitOperator.NOT && call.remaining() != 1) {
            throw CommandException.error("BITOP NOT must be called with a single source key.");
        } else if (operator.comparesFirstWithRest() && call.remaining() < 2) {
            throw CommandException.error(
                    "BITOP " + operator + " must be called with at least two source keys.");
        }
        List<Bitmap> sources = new ArrayList<>(call.remaining());
        int length = 0;
        while (call.hasNext()) {
            sources.add(new Bitmap(call.db().read(call.nextKey())));
            length = Math.max(length, sources.getLast().length());
        }
        if (length == 0) {
            call.effects().deleteAndLog(destination);
        } else {
            // The destination may also be a source, so the result is built in a separate array and
            // then copied. That takes twice its length.
            BitOffsets.requireFit(destination, length);
            call.memory().require(2L * length);

            BitmapCombiner combiner = combiners.take();
            Bytes result = combiner.combine(operator, sources, length);
            if (operator.isOnlyInRedis()) {
                // Valkey could not replay this operator, so log the result instead.
                call.memory().requireForLog(length);
                call.effects().putAndLog(destination, result, Entry.NO_DEADLINE);
            } else {
                call.db().put(destination, result, Entry.NO_DEADLINE);
                if (length <= MAX_SPARE_BYTES) {
                    combiners.give(combiner);
                }
            }
        }
        call.reply().integer(length);
    }

    private static BitOperator nextOperator(Call call) {
        for (BitOperator operator : OPERATORS) {
            if (call.accept(operator.name())) {
                return operator;
            }
        }
        throw CommandException.syntax();
    }
}
