package dev.olivine.server.scripting.lua.libraries;

import dev.olivine.server.scripting.lua.Lua;
import dev.olivine.server.scripting.lua.LuaError;
import dev.olivine.server.scripting.lua.LuaStringBuffer;
import dev.olivine.server.scripting.lua.LuaType;

import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.HexFormat;

/** Writes a value as JSON. Bytes above ASCII go through as they are. */
final class JsonEncoder {
    private static final int DELETE = 0x7F;

    private final Lua lua;
    private final JsonSettings settings;
    private final LuaStringBuffer out;
    private final int maxDepth;
    private final int precision;
    private final OpenTables nesting = new OpenTables();
    private final InterruptCheck pace = new InterruptCheck();

    JsonEncoder(Lua lua, JsonSettings settings, LuaStringBuffer out) {
        this.lua = lua;
        this.settings = settings;
        this.out = out;
        maxDepth = settings.get(lua, JsonOption.ENCODE_DEPTH);
        precision = settings.get(lua, JsonOption.PRECISION);
    }

    void writeAndPop() {
        do {
            pace.step(lua);
            LuaType type = lua.type(-1);
            if (type == LuaType.TABLE) {
                open();
            } else {
                scalar(type);
                lua.pop(1);
            }
        } while (pushNextValue());
    }

    private void scalar(LuaType type) {
        switch (type) {
            case STRING -> string(lua.view(-1));
            case NUMBER -> number(lua.toNumber(-1));
            case BOOLEAN -> ascii(lua.toBoolean(-1) ? "true" : "false");
            case NIL, LIGHT_USERDATA -> ascii("null");
            default -> throw refusal(type, "type not supported");
        }
    }

    /** The table stays on the stack, and above an object the last key that was written. */
    private void open() {
        int depth = nesting.depth() + 1;
        // A key, its value, and a setting that is looked up.
        if (depth > maxDepth || !lua.tryReserve(3)) {
            throw LuaError.of("Cannot serialise, excessive nesting (" + depth + ")");
        }
        int length = arrayLength();
        nesting.open(length > 0, length);
        out.add(length > 0 ? '[' : '{');
        if (length == 0) {
            lua.pushNil();
        }
    }

    /** Closes the tables that are done, and writes what leads to the next value, if any is left. */
    private boolean pushNextValue() {
        for (; nesting.depth() > 0; nesting.close()) {
            boolean inArray = nesting.inArray();
            if (inArray ? !nesting.isComplete() : lua.next(-2)) {
                int place = (int) nesting.count();
                if (place > 1) {
                    out.add(',');
                }
                if (inArray) {
                    lua.get(-1, place);
                } else {
                    key();
                }
                return true;
            }
            out.add(inArray ? ']' : '}');
            lua.pop(1);
        }
        return false;
    }

    /** The highest index of the table on top, or 0 if it is to be an object. */
    private int arrayLength() {
        long items = 0;
        int highest = 0;
        for (lua.pushNil(); lua.next(-2); items++) {
            pace.step(lua);
            double key = lua.type(-2) == LuaType.NUMBER ? lua.toNumber(-2) : 0;
            if (key < 1 || key != (int) key) {
                lua.pop(2);
                return 0;
            }
            lua.pop(1);
            highest = Math.max(highest, (int) key);
        }
        if (highest == items || !isTooSparse(items, highest)) {
            return highest;
        } else if (settings.get(lua, JsonOption.CONVERT_SPARSE) == JsonOption.OFF) {
            throw refusal(LuaType.TABLE, "excessively sparse array");
        }
        return 0;
    }

    private boolean isTooSparse(long items, int highest) {
        int ratio = settings.get(lua, JsonOption.SPARSE_RATIO);
        return ratio > 0
                && highest > items * ratio
                && highest > settings.get(lua, JsonOption.SPARSE_SAFE);
    }

    private void key() {
        LuaType type = lua.type(-2);
        if (type == LuaType.STRING) {
            string(lua.view(-2));
        } else if (type == LuaType.NUMBER) {
            out.add('"');
            number(lua.toNumber(-2));
            out.add('"');
        } else {
            throw refusal(type, "table key must be a number or string");
        }
        out.add(':');
    }

    private void string(MemorySegment text) {
        out.add('"');
        long length = text.byteSize();
        long plainFrom = 0;
        for (long at = 0; at < length; at++) {
            int c = FixedWidthIntegers.at(text, at);
            if (c < ' ' || c == '"' || c == '/' || c == '\\' || c == DELETE) {
                out.add(text, plainFrom, at - plainFrom);
                plainFrom = at + 1;
                escape(c);
            }
        }
        out.add(text, plainFrom, length - plainFrom);
        out.add('"');
    }

    private void escape(int c) {
        out.add('\\');
        int known = JsonTokens.ESCAPED.indexOf(c);
        if (known >= 0) {
            out.add(JsonTokens.ESCAPE_LETTERS.charAt(known));
        } else {
            ascii("u00");
            out.add(HexFormat.of().toHighHexDigit(c));
            out.add(HexFormat.of().toLowHexDigit(c));
        }
    }

    private void number(double number) {
        if (Double.isFinite(number)) {
            ascii(general(number));
            return;
        }
        switch (settings.get(lua, JsonOption.ENCODE_INVALID)) {
            case JsonOption.OFF -> throw refusal(LuaType.NUMBER, "must not be NaN or Inf");
            case JsonOption.AS_NULL -> ascii("null");
            default -> ascii(Double.isNaN(number) ? "nan" : number > 0 ? "inf" : "-inf");
        }
    }

    /** As C's {@code %.*g}. Java's own rounds twice, and keeps trailing zeros. */
    private String general(double number) {
        if (number == 0) {
            return Math.copySign(1, number) < 0 ? "-0" : "0";
        } else if (number == Math.rint(number)
                && Math.abs(number) < Math.powExact(10L, precision)) {
            return Long.toString((long) number);
        }
        BigDecimal rounded =
                new BigDecimal(number)
                        .round(new MathContext(precision, RoundingMode.HALF_EVEN))
                        .stripTrailingZeros();
        int exponent = rounded.precision() - rounded.scale() - 1;
        if (exponent >= -4 && exponent < precision) {
            return rounded.toPlainString();
        }
        return rounded.scaleByPowerOfTen(-exponent).toPlainString()
                + (exponent < 0 ? "e-" : "e+")
                + (Math.abs(exponent) < 10 ? "0" : "")
                + Math.abs(exponent);
    }

    private void ascii(String text) {
        for (int i = 0; i < text.length(); i++) {
            out.add(text.charAt(i));
        }
    }

    private static LuaError refusal(LuaType type, String reason) {
        return LuaError.of("Cannot serialise " + type.title() + ": " + reason);
    }
}
