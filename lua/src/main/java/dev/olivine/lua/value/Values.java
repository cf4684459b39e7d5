package dev.olivine.lua.value;

import org.jspecify.annotations.Nullable;

/** Lua's rules for truth, equality and the coercions between strings and numbers. */
public final class Values {
    private Values() {}

    /** Returns false for nil and false, and true for all else. */
    @SuppressWarnings({"ReferenceEquality", "BoxedPrimitiveEquality"})
    public static boolean isTrue(@Nullable Object value) {
        return value != null && value != Boolean.FALSE;
    }

    /** Compares two values without metamethods. */
    @SuppressWarnings("ReferenceEquality")
    public static boolean rawEqual(@Nullable Object left, @Nullable Object right, Meter meter) {
        if (left instanceof LuaString text) {
            return right instanceof LuaString other && text.isEqual(other, meter);
        } else if (left instanceof Double number) {
            return right instanceof Double other && number.doubleValue() == other.doubleValue();
        }
        return left == right;
    }

    /** Returns a number, or the number that a string spells, or else null. */
    public static @Nullable Double toNumber(@Nullable Object value, Meter meter) {
        if (value instanceof LuaString text) {
            meter.spend(text.length() / Long.BYTES);
            return Numerals.parse(text.bytes(), 0, text.length(), meter);
        }
        return value instanceof Double number ? number : null;
    }

    /** Returns a string, or a number as {@code tostring} gives it, or else null. */
    public static @Nullable LuaString toText(@Nullable Object value, Meter meter) {
        if (value instanceof Double number) {
            return LuaString.adopt(meter, Numerals.format(number));
        }
        return value instanceof LuaString text ? text : null;
    }
}
