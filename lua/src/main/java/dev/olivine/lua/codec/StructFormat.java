package dev.olivine.lua.codec;

import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.Meter;

import java.nio.ByteOrder;

/** A cursor over the fields of a format, with the sizes that they have on x86-64. */
final class StructFormat {
    enum FieldKind {
        SIGNED,
        UNSIGNED,
        FLOAT,
        DOUBLE,
        PADDING,

        /** So many bytes. With a size of 0, the data says how many. */
        CHARACTERS,

        /** Bytes up to a NUL. */
        STRING,

        /** A space, a byte order or an alignment, which the cursor has applied. */
        SETTING,

        INVALID
    }

    private static final int MAX_INTEGER_BYTES = 32;

    FieldKind kind = FieldKind.SETTING;
    int size;
    ByteOrder order = ByteOrder.LITTLE_ENDIAN;

    private final LuaString text;
    private final Meter meter;
    private int at;
    private int letter;
    private int alignment = 1;

    StructFormat(LuaString text, Meter meter) {
        this.meter = meter;
        this.text = text;
    }

    /** Moves to the next field. Returns false at the end, or at a NUL. */
    boolean next() {
        meter.spend(1);
        letter = text.at(at++);
        FieldKind whole = letter >= 'a' ? FieldKind.SIGNED : FieldKind.UNSIGNED;
        switch (letter) {
            case 'b', 'B' -> field(whole, Byte.BYTES);
            case 'h', 'H' -> field(whole, Short.BYTES);
            case 'i', 'I' -> field(whole, integerSize());
            case 'l', 'L', 'T' -> field(whole, Long.BYTES);
            case 'f' -> field(FieldKind.FLOAT, Float.BYTES);
            case 'd' -> field(FieldKind.DOUBLE, Double.BYTES);
            case 'x' -> field(FieldKind.PADDING, 1);
            case 'c' -> field(FieldKind.CHARACTERS, number(1));
            case 's' -> field(FieldKind.STRING, 0);
            case ' ', '<', '>', '!' -> applySetting();
            default -> field(FieldKind.INVALID, 0);
        }
        return letter != 0;
    }

    /** The bytes to skip at an offset before this field. */
    int gapAt(long offset) {
        int unit = Math.min(size, alignment);
        return kind == FieldKind.CHARACTERS || unit == 0
                ? 0
                : (int) (unit - (offset & (unit - 1))) & (unit - 1);
    }

    boolean isLetterOrDigit() {
        return letter < 0x80 && Character.isLetterOrDigit(letter);
    }

    /** What is wrong with an invalid field. */
    LuaError problem() {
        return letter == '!'
                ? LuaError.of("alignment " + alignment + " is not a power of 2")
                : LuaError.argument(1, "invalid format option '" + (char) letter + "'");
    }

    private void field(FieldKind kind, int size) {
        this.kind = kind;
        this.size = size;
    }

    private void applySetting() {
        field(FieldKind.SETTING, 0);
        if (letter == '!') {
            alignment = number(Double.BYTES);
            kind = Integer.bitCount(alignment) == 1 ? FieldKind.SETTING : FieldKind.INVALID;
        } else if (letter != ' ') {
            order = letter == '>' ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        }
    }

    private int integerSize() {
        int bytes = number(Integer.BYTES);
        if (bytes > MAX_INTEGER_BYTES) {
            throw LuaError.of(
                    "integral size " + bytes + " is larger than limit of " + MAX_INTEGER_BYTES);
        }
        return bytes;
    }

    private int number(int ifAbsent) {
        int start = at;
        long value = 0;
        for (int c = text.at(at); c >= '0' && c <= '9'; c = text.at(++at)) {
            meter.spend(1);
            value = 10 * value + c - '0';
            if (value > Integer.MAX_VALUE) {
                throw LuaError.of("integral size overflow");
            }
        }
        return at == start ? ifAbsent : (int) value;
    }
}
