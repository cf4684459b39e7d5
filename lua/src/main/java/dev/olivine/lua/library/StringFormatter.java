package dev.olivine.lua.library;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.lua.value.LuaBuffer;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.Numerals;
import dev.olivine.lua.vm.LuaCall;

/** One call of {@code string.format}. The fields describe the conversion that is being written. */
final class StringFormatter {
    private static final int LEFT = 1;
    private static final int PLUS = 1 << 1;
    private static final int SPACE = 1 << 2;
    private static final int ALTERNATE = 1 << 3;
    private static final int ZEROS = 1 << 4;
    private static final int MAX_FLAGS = 5;

    private static final int NO_PRECISION = -1;
    private static final int DEFAULT_PRECISION = 6;

    /** Without a precision, a string this long is taken whole. A shorter one ends at a NUL. */
    private static final int LONG_STRING_BYTES = 100;

    /** The most bytes to set aside before it is known how long the result is. */
    private static final int MAX_EXPECTED_BYTES = 1024;

    private static final boolean[] PERCENT = ByteClasses.only('%');
    private static final boolean[] NEEDS_ESCAPE = ByteClasses.anyOf("\"\\\n\r\0");

    private final LuaCall call;
    private final LuaString format;
    private final LuaBuffer out;
    private int position;
    private int flags;
    private int width;
    private int precision;

    private StringFormatter(LuaCall call, LuaString format, LuaBuffer out) {
        this.call = call;
        this.format = format;
        this.out = out;
    }

    static int format(LuaCall call) {
        LuaString format = call.string(1);
        int expected = Math.min(MAX_EXPECTED_BYTES, format.length() + Long.BYTES * call.count());
        try (LuaBuffer out = new LuaBuffer(call.meter(), expected)) {
            new StringFormatter(call, format, out).writeAll();
            return call.result(out.build());
        }
    }

    private void writeAll() {
        int argument = 1;
        while (position < format.length()) {
            call.meter().spend(1);
            if (format.at(position) != '%') {
                writeText();
            } else if (format.at(++position) == '%') {
                out.add(format.at(position++));
            } else if (++argument > call.count()) {
                throw LuaError.argument(argument, "no value");
            } else {
                readModifiers();
                convert(format.at(position++), argument);
            }
        }
    }

    /**
     * Copies the format up to its next percent sign. Between conversions that is often one byte.
     */
    private void writeText() {
        int from = position;
        out.add(format.at(position++));
        if (position < format.length() && format.at(position) != '%') {
            position = ByteClasses.skip(format.bytes(), position, PERCENT, false, call.meter());
            out.add(format.bytes(), from + 1, position);
        }
    }

    private void readModifiers() {
        int start = position;
        flags = 0;
        for (int flag; (flag = flagOf(format.at(position))) != 0; position++) {
            if (position - start == MAX_FLAGS) {
                throw LuaError.of("invalid format (repeated flags)");
            }
            flags |= flag;
        }
        width = readTwoDigits();
        precision = NO_PRECISION;
        if (format.at(position) == '.') {
            position++;
            precision = readTwoDigits();
        }
        if (isAtDigit()) {
            throw LuaError.of("invalid format (width or precision too long)");
        }
    }

    private static int flagOf(int c) {
        return switch (c) {
            case '-' -> LEFT;
            case '+' -> PLUS;
            case ' ' -> SPACE;
            case '#' -> ALTERNATE;
            case '0' -> ZEROS;
            default -> 0;
        };
    }

    private int readTwoDigits() {
        int number = 0;
        for (int i = 0; i < 2 && isAtDigit(); i++) {
            number = 10 * number + format.at(position++) - '0';
        }
        return number;
    }

    private boolean isAtDigit() {
        return format.at(position) >= '0' && format.at(position) <= '9';
    }

    private void convert(int conversion, int argument) {
        switch (conversion) {
            case 's' -> writeString(call.string(argument));
            case 'd', 'i' -> writeSigned(CCasts.toLong(call.number(argument)));
            case 'o', 'u', 'x', 'X' ->
                    writeUnsigned(CCasts.toUnsignedLong(call.number(argument)), conversion);
            case 'e', 'E', 'f', 'g', 'G' -> writeFloat(call.number(argument), conversion);
            case 'c' -> writeByte(call.number(argument));
            case 'q' -> writeQuoted(call.string(argument).bytes());
            default -> {
                String shown = conversion == 0 ? "" : Character.toString(conversion);
                throw LuaError.of("invalid option '%" + shown + "' to 'format'");
            }
        }
    }

    private void writeString(LuaString text) {
        int length = text.length();
        if (precision != NO_PRECISION || length < LONG_STRING_BYTES) {
            int most = precision == NO_PRECISION ? length : Math.min(length, precision);
            length = 0;
            while (length < most && text.bytes()[length] != 0) {
                length++;
            }
        }
        call.meter().spend(length / Blocks.COPIED_BYTES_PER_STEP);
        writeField("", 0, text.bytes(), 0, length);
    }

    /** Lua 5.1 takes what C has printed as a C string, so a NUL ends the field. */
    private void writeByte(double number) {
        byte code = Math.abs(number) < 0x1p31 ? (byte) (int) number : 0;
        if (code != 0) {
            writeField("", 0, new byte[] {code}, 0, 1);
        } else if (!has(LEFT)) {
            fill(' ', width - 1);
        }
    }

    private void writeSigned(long number) {
        byte[] text = Numerals.formatWhole(number);
        int from = number < 0 || (number == 0 && precision == 0) ? 1 : 0;
        writeWhole(sign(number < 0), text, from, precision);
    }

    private void writeUnsigned(long number, int conversion) {
        int base = conversion == 'u' ? 10 : conversion == 'o' ? 8 : 16;
        byte[] text = Long.toUnsignedString(number, base).getBytes(ISO_8859_1);
        int from = number == 0 && precision == 0 ? 1 : 0;
        int leastDigits = precision;
        String prefix = "";
        if (has(ALTERNATE) && base == 8) {
            leastDigits = Math.max(precision, number == 0 ? 1 : text.length + 1);
        } else if (has(ALTERNATE) && base == 16 && number != 0) {
            prefix = conversion == 'x' ? "0x" : "0X";
        }
        writeWhole(prefix, conversion == 'X' ? toUpperCase(text) : text, from, leastDigits);
    }

    private void writeWhole(String prefix, byte[] text, int from, int leastDigits) {
        int digits = text.length - from;
        int zeros = precision == NO_PRECISION ? paddingZeros(prefix, digits) : 0;
        writeField(prefix, Math.max(zeros, leastDigits - digits), text, from, text.length);
    }

    private void writeFloat(double number, int conversion) {
        int places = precision == NO_PRECISION ? DEFAULT_PRECISION : precision;
        byte[] text =
                switch (conversion) {
                    case 'f' -> Numerals.fixed(number, places, has(ALTERNATE));
                    case 'e', 'E' -> Numerals.scientific(number, places, has(ALTERNATE));
                    default -> Numerals.general(number, places, has(ALTERNATE));
                };
        call.meter().spend(text.length);
        int from = text[0] == '-' ? 1 : 0;
        String sign = sign(from == 1);
        int zeros = Double.isFinite(number) ? paddingZeros(sign, text.length - from) : 0;
        writeField(sign, zeros, conversion < 'a' ? toUpperCase(text) : text, from, text.length);
    }

    private void writeQuoted(byte[] text) {
        out.add('"');
        for (int from = 0; from < text.length; ) {
            int special = ByteClasses.skip(text, from, NEEDS_ESCAPE, false, call.meter());
            out.add(text, from, special);
            if (special < text.length) {
                out.add('\\');
                switch (text[special]) {
                    case '\r' -> out.add('r');
                    case 0 -> fill('0', 3);
                    default -> out.add(text[special]);
                }
            }
            from = special + 1;
        }
        out.add('"');
    }

    private void writeField(String prefix, int zeros, byte[] text, int from, int to) {
        int spaces = width - prefix.length() - zeros - (to - from);
        if (spaces <= 0 && zeros <= 0 && prefix.isEmpty()) {
            out.add(text, from, to);
            return;
        }
        fill(' ', has(LEFT) ? 0 : spaces);
        for (int i = 0; i < prefix.length(); i++) {
            out.add(prefix.charAt(i));
        }
        fill('0', zeros);
        out.add(text, from, to);
        fill(' ', has(LEFT) ? spaces : 0);
    }

    private int paddingZeros(String prefix, int length) {
        return has(ZEROS) && !has(LEFT) ? Math.max(0, width - prefix.length() - length) : 0;
    }

    private String sign(boolean negative) {
        return negative ? "-" : has(PLUS) ? "+" : has(SPACE) ? " " : "";
    }

    private boolean has(int flag) {
        return (flags & flag) != 0;
    }

    private void fill(char c, int count) {
        for (int i = 0; i < count; i++) {
            out.add(c);
        }
    }

    private static byte[] toUpperCase(byte[] numeral) {
        for (int i = 0; i < numeral.length; i++) {
            numeral[i] = (byte) Character.toUpperCase(numeral[i]);
        }
        return numeral;
    }
}
