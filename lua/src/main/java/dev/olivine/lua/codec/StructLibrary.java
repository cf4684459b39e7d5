package dev.olivine.lua.codec;

import dev.olivine.lua.codec.StructFormat.FieldKind;
import dev.olivine.lua.library.Definitions;
import dev.olivine.lua.library.LuaLibrary;
import dev.olivine.lua.value.LuaBuffer;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.Values;
import dev.olivine.lua.vm.Lua;
import dev.olivine.lua.vm.LuaCall;

/** The table {@code struct}: values to and from binary records. */
public final class StructLibrary implements LuaLibrary {
    @Override
    public String name() {
        return "struct";
    }

    @Override
    public void open(Lua lua, LuaTable table) {
        Definitions library = new Definitions(lua, table);
        library.function("pack", StructLibrary::pack);
        library.function("unpack", StructLibrary::unpack);
        library.function("size", StructLibrary::size);
    }

    private static int pack(LuaCall call) {
        StructFormat format = new StructFormat(call.string(1), call.meter());
        // Valkey's messages call a missing value nil.
        call.push(null);
        try (LuaBuffer out = new LuaBuffer(call.meter(), 0)) {
            for (int argument = 2; format.next(); ) {
                FixedWidthIntegers.writeZeros(out, format.gapAt(out.length()));
                switch (format.kind) {
                    case SETTING -> {}
                    case INVALID -> throw format.problem();
                    case PADDING -> out.add(0);
                    case CHARACTERS, STRING -> packText(call, argument++, format, out);
                    case SIGNED, UNSIGNED, FLOAT, DOUBLE -> {
                        long bits = bitsOf(call.number(argument++), format.kind);
                        FixedWidthIntegers.write(out, bits, format.size, format.order);
                    }
                }
            }
            return call.result(out.build());
        }
    }

    private static void packText(LuaCall call, int argument, StructFormat format, LuaBuffer out) {
        LuaString text = call.string(argument);
        if (text.length() < format.size) {
            // Valkey names the argument after it.
            throw LuaError.argument(argument + 1, "string too short");
        }
        out.add(text.bytes(), 0, format.size == 0 ? text.length() : format.size);
        if (format.kind == FieldKind.STRING) {
            out.add(0);
        }
    }

    private static long bitsOf(double number, FieldKind kind) {
        if (kind == FieldKind.FLOAT) {
            return Float.floatToRawIntBits((float) number);
        } else if (kind == FieldKind.DOUBLE) {
            return Double.doubleToRawLongBits(number);
        }
        return number < 0x1p63 ? (long) number : number < 0x1p64 ? (long) (number - 0x1p64) : 0;
    }

    private static int unpack(LuaCall call) {
        StructFormat format = new StructFormat(call.string(1), call.meter());
        LuaString data = call.string(2);
        long at = call.integer(3, 1) - 1L;
        if (at == -1) {
            throw LuaError.argument(3, "offset must be 1 or greater");
        }
        int arguments = call.count();
        while (format.next()) {
            at += format.gapAt(at);
            long size = format.size;
            requireData(data, at, size);
            if (call.count() + 2 > LuaCall.MAX_RESULTS) {
                throw LuaError.of("stack overflow (too many results)");
            }
            switch (format.kind) {
                case SETTING, PADDING -> {}
                case INVALID -> throw format.problem();
                case CHARACTERS -> {
                    size = size == 0 ? popSize(call, arguments) : size;
                    requireData(data, at, size);
                    call.push(
                            LuaString.copyOf(
                                    call.meter(), data.bytes(), (int) at, (int) (at + size)));
                }
                case STRING -> size = pushTerminated(call, data, (int) at);
                case SIGNED, UNSIGNED, FLOAT, DOUBLE ->
                        call.push(
                                numberOf(
                                        FixedWidthIntegers.read(
                                                data.bytes(), (int) at, format.size, format.order),
                                        format));
            }
            at += size;
        }
        call.push((double) (at + 1));
        return call.count() - arguments;
    }

    private static void requireData(LuaString data, long at, long size) {
        if (at < 0 || size < 0 || size > data.length() - at) {
            throw LuaError.argument(2, "data string too short");
        }
    }

    /** Pops the previous result, which a "c0" field consumes as its size. */
    private static long popSize(LuaCall call, int arguments) {
        int last = call.count();
        Double size = last == arguments ? null : Values.toNumber(call.get(last), call.meter());
        if (size == null) {
            throw LuaError.of("format 'c0' needs a previous size");
        }
        call.setCount(last - 1);
        return size.isNaN() ? -1 : size.longValue();
    }

    /** Returns the bytes that it took, with the NUL. */
    private static int pushTerminated(LuaCall call, LuaString data, int start) {
        int end = start;
        while (data.at(end) != 0) {
            call.meter().spend(1);
            end++;
        }
        if (end == data.length()) {
            throw LuaError.of("unfinished string in data");
        }
        call.push(LuaString.copyOf(call.meter(), data.bytes(), start, end));
        return end + 1 - start;
    }

    private static double numberOf(long bits, StructFormat format) {
        return switch (format.kind) {
            case FLOAT -> Float.intBitsToFloat((int) bits);
            case DOUBLE -> Double.longBitsToDouble(bits);
            case SIGNED -> (double) FixedWidthIntegers.signed(bits, format.size);
            // Halved with its last bit kept, so that it is rounded once.
            default -> bits >= 0 ? (double) bits : 2 * (double) ((bits >>> 1) | (bits & 1));
        };
    }

    private static int size(LuaCall call) {
        StructFormat format = new StructFormat(call.string(1), call.meter());
        long size = 0;
        while (format.next()) {
            if (format.kind == FieldKind.STRING) {
                throw LuaError.argument(1, "option 's' has no fixed size");
            } else if (format.kind == FieldKind.CHARACTERS && format.size == 0) {
                throw LuaError.argument(1, "option 'c0' has no fixed size");
            } else if (format.kind == FieldKind.INVALID && !format.isLetterOrDigit()) {
                throw format.problem();
            }
            size += (long) format.gapAt(size) + format.size;
        }
        return call.result((double) size);
    }
}
