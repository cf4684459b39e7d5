package dev.olivine.server.commands.bitmaps;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;

import java.util.OptionalLong;

/** BITFIELD's overflow modes. An empty result means that FAIL rejected the write. */
enum BitfieldOverflow {
    WRAP,
    SAT,
    FAIL;

    static BitfieldOverflow read(Call call) {
        for (BitfieldOverflow overflow : values()) {
            if (call.accept(overflow.name())) {
                return overflow;
            }
        }
        throw CommandException.error("Invalid OVERFLOW type specified");
    }

    OptionalLong set(BitField field, long number) {
        // As in Valkey, a number is too large if it is negative for an unsigned field, or so far
        // below a narrow signed field's maximum that the distance does not fit a long.
        boolean tooLarge =
                field.signed()
                        ? field.width() < Long.SIZE && field.max() - number < 0
                        : number < 0 || number > field.max();
        return fit(field, number, tooLarge, number < field.min());
    }

    OptionalLong add(BitField field, long old, long increment) {
        long sum = old + increment;
        return fit(
                field,
                sum,
                increment > 0 && (sum < old || sum > field.max()),
                increment < 0 && (sum > old || sum < field.min()));
    }

    private OptionalLong fit(BitField field, long number, boolean tooLarge, boolean tooSmall) {
        if (!tooLarge && !tooSmall) {
            return OptionalLong.of(number);
        }
        return switch (this) {
            case WRAP -> OptionalLong.of(field.wrap(number));
            case SAT -> OptionalLong.of(tooLarge ? field.max() : field.min());
            case FAIL -> OptionalLong.empty();
        };
    }
}
