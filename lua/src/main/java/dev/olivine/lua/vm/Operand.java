package dev.olivine.lua.vm;

import dev.olivine.lua.value.LuaString;

import org.jspecify.annotations.Nullable;

import java.util.Objects;
import java.util.stream.IntStream;

/**
 * What an instruction reads: a register or a constant.
 *
 * @param register negative for a constant
 * @param number the constant, or NaN if it is not a number
 * @param role what the source calls the value, such as "local" or "field", if it has a name
 */
public record Operand(
        int register,
        double number,
        @Nullable Object constant,
        @Nullable String role,
        @Nullable LuaString name) {
    public static final String METHOD = "method";

    /** About how much memory one takes, with a reference to it. */
    public static final int BYTES = 36;

    private static final int MAX_NAME_BYTES = 1024;
    private static final Operand[] COMMON =
            IntStream.range(0, 64).mapToObj(Operand::unnamed).toArray(Operand[]::new);

    private static final Operand[] SMALL_NUMBERS =
            IntStream.range(0, 16).mapToObj(n -> newConstant((double) n)).toArray(Operand[]::new);

    public static Operand constant(@Nullable Object value) {
        int index = value instanceof Double number ? number.intValue() : -1;
        // Double.equals tells 0 from -0.
        return index >= 0
                        && index < SMALL_NUMBERS.length
                        && Objects.equals(SMALL_NUMBERS[index].constant, value)
                ? SMALL_NUMBERS[index]
                : newConstant(value);
    }

    private static Operand newConstant(@Nullable Object value) {
        return new Operand(-1, value instanceof Double n ? n : Double.NaN, value, null, null);
    }

    public static Operand register(int register) {
        return register < COMMON.length ? COMMON[register] : unnamed(register);
    }

    private static Operand unnamed(int register) {
        return new Operand(register, Double.NaN, null, null, null);
    }

    public static Operand named(int register, String role, LuaString name) {
        return new Operand(register, Double.NaN, null, role, name);
    }

    /** Returns the value if it is a number, and otherwise NaN. */
    double number(LuaFrame frame) {
        return register < 0 ? number : frame.numbers[register];
    }

    @Nullable Object value(LuaFrame frame) {
        return register < 0 ? constant : frame.load(register);
    }

    /** Returns the value, or null if it is a number. That saves boxing one. */
    @Nullable Object object(LuaFrame frame) {
        if (register >= 0) {
            return frame.object(register);
        }
        return Double.isNaN(number) ? constant : null;
    }

    /** Copies the value to a register of this frame or of another. */
    void copy(LuaFrame frame, LuaFrame destination, int target) {
        if (register >= 0) {
            destination.copy(target, frame, register);
        } else {
            destination.numbers[target] = number;
            if (Double.isNaN(number)) {
                destination.objects[target] = constant;
            }
        }
    }

    /** Returns the name for a message, or "?" if there is none. */
    String shownName() {
        return name == null ? "?" : name.toString(MAX_NAME_BYTES);
    }
}
