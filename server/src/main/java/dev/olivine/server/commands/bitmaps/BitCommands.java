package dev.olivine.server.commands.bitmaps;

import static dev.olivine.server.dispatch.api.AclCategory.BITMAP;
import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.READ;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_UPDATE;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.OffsetHint;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;

import java.util.function.LongSupplier;

/** The commands that set, read, count and find single bits. */
public final class BitCommands {
    private static final String NOT_A_BIT = "bit is not an integer or out of range";

    private final BitOffsets offsets;

    /** Creates the commands. {@code maxLength} supplies the longest string allowed, in bytes. */
    public BitCommands(LongSupplier maxLength) {
        this.offsets = new BitOffsets(maxLength);
    }

    public CommandFamily family() {
        return new CommandFamily(
                "bitmap",
                write("setbit key offset value")
                        .arity(4)
                        .key(READ_AND_UPDATE)
                        .withValue()
                        .grows()
                        .in(BITMAP)
                        .summary(
                                "Sets or clears a bit and returns the old one. The string grows to"
                                        + " hold it.")
                        .atOffsets(BitCommands::guessByte)
                        .runs(this::setBit),
                read("getbit key offset")
                        .arity(3)
                        .key(READ)
                        .withValue()
                        .fast()
                        .in(BITMAP)
                        .summary("Returns a bit. Past the string's end it is 0.")
                        .atOffsets(BitCommands::guessByte)
                        .runs(this::getBit),
                read("bitcount key [start [end [BYTE | BIT]]]")
                        .minArity(2)
                        .key(READ)
                        .withValue()
                        .in(BITMAP)
                        .summary("Counts the bits that are set.")
                        .runs(BitCommands::count),
                read("bitpos key bit [start [end [BYTE | BIT]]]")
                        .minArity(3)
                        .key(READ)
                        .withValue()
                        .in(BITMAP)
                        .summary("Finds the first bit that is set, or the first that is clear.")
                        .runs(BitCommands::find));
    }

    private static long guessByte(Request request, boolean second) {
        return second ? 0 : OffsetHint.numberIn(request, 2) / Byte.SIZE;
    }

    private void setBit(Call call) {
        Key key = call.nextKey();
        BitField field = offsets.nextBit(call);
        long bit = call.nextLong(NOT_A_BIT);
        if (bit != 0 && bit != 1) {
            throw CommandException.error(NOT_A_BIT);
        }
        Entry entry = call.db().find(key);
        Bitmap bitmap = new Bitmap(entry);
        long old = field.read(bitmap);
        if (old != bit || field.endByte() > bitmap.length()) {
            BitOffsets.reserveLength(call, key, entry, field.endByte());
            call.db().patch(key, (int) field.firstByte(), field.patch(bitmap, bit));
        }
        call.reply().integer(old);
    }

    private void getBit(Call call) {
        Key key = call.nextKey();
        BitField field = offsets.nextBit(call);
        call.reply().integer(field.read(new Bitmap(call.db().read(key))));
    }

    private static void count(Call call) {
        Key key = call.nextKey();
        BitRange range = BitRange.read(call);
        Bitmap bitmap = new Bitmap(call.db().read(key));
        long first = range.first(bitmap.length());
        long last = range.last(bitmap.length());
        call.reply().integer(first > last || range.isReversed() ? 0 : bitmap.count(first, last));
    }

    private static void find(Call call) {
        Key key = call.nextKey();
        long bit = call.nextLong();
        if (bit != 0 && bit != 1) {
            throw CommandException.error("The bit argument must be 1 or 0.");
        }
        BitRange range = BitRange.read(call);
        Entry entry = call.db().read(key);
        if (entry == null) {
            call.reply().integer(bit == 1 ? -1 : 0);
        } else {
            call.reply().integer(find(new Bitmap(entry), bit == 1, range));
        }
    }

    private static long find(Bitmap bitmap, boolean one, BitRange range) {
        long first = range.first(bitmap.length());
        long last = range.last(bitmap.length());
        if (first > last) {
            return -1;
        }
        long position = bitmap.find(one, first, last);
        // Without an explicit end, BITPOS treats the string as padded with zeros.
        return position < 0 && !one && !range.hasEnd() ? last + 1 : position;
    }
}
