package dev.olivine.server.commands.bitmaps;

import dev.olivine.protocol.Integers;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.function.LongSupplier;

/** Reads the arguments that name bits, and keeps them within the limits on a string's size. */
final class BitOffsets {
    private final LongSupplier maxLength;

    BitOffsets(LongSupplier maxLength) {
        this.maxLength = maxLength;
    }

    /** Reads the offset of one bit. */
    BitField nextBit(Call call) {
        return BitField.bit(checkOffset(numberOrMinusOne(call.nextBytes(), 0)));
    }

    /** Reads a type such as {@code i8}, and an offset in bits or, after a "#", in field widths. */
    BitField nextField(Call call) {
        Bytes type = call.nextBytes();
        boolean signed = startsWith(type, 'i');
        long width = signed || startsWith(type, 'u') ? numberOrMinusOne(type, 1) : -1;
        if (width < 1 || width > (signed ? Long.SIZE : Long.SIZE - 1)) {
            throw CommandException.error(
                    "Invalid bitfield type. Use something like i16 u8. Note that u64 is not"
                            + " supported but i64 is.");
        }
        Bytes place = call.nextBytes();
        long offset;
        if (startsWith(place, '#')) {
            long index = numberOrMinusOne(place, 1);
            offset = index < 0 || index > Long.MAX_VALUE / width ? -1 : index * width;
        } else {
            offset = numberOrMinusOne(place, 0);
        }
        return new BitField(signed, (int) width, checkOffset(offset));
    }

    /**
     * Checks the size limit and reserves memory for a string to grow. Call it before any change.
     */
    static void reserveLength(Call call, Key key, @Nullable Entry old, long length) {
        requireFit(key, length);
        call.memory().requireToPatch(key, old, (int) length);
    }

    /** Throws if a string of this length would exceed the largest entry, together with its key. */
    static void requireFit(Key key, long length) {
        if (length > Keyspace.MAX_ENTRY_BYTES - key.length()) {
            throw CommandException.error(
                    "string exceeds maximum allowed size (proto-max-bulk-len)");
        }
    }

    private long checkOffset(long offset) {
        if (offset < 0 || offset / Byte.SIZE >= maxLength.getAsLong()) {
            throw CommandException.error("bit offset is not an integer or out of range");
        }
        return offset;
    }

    private static boolean startsWith(Bytes word, char first) {
        return word.length() > 0 && word.at(0) == first;
    }

    private static long numberOrMinusOne(Bytes word, int from) {
        try {
            return Integers.parse(word.array(), word.offset() + from, word.length() - from);
        } catch (NumberFormatException e) {
            return -1;
        }
    }
}
