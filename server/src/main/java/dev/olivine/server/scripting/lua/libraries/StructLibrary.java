package dev.olivine.server.scripting.lua.libraries;

import dev.olivine.server.scripting.lua.Lua;
import dev.olivine.server.scripting.lua.LuaArguments;
import dev.olivine.server.scripting.lua.LuaError;
import dev.olivine.server.scripting.lua.LuaLibrary;
import dev.olivine.server.scripting.lua.LuaStringBuffer;
import dev.olivine.server.scripting.lua.libraries.StructFormat.FieldKind;

import java.lang.foreign.MemorySegment;

/** The table {@code struct}: values to and from binary records. */
public final class StructLibrary implements LuaLibrary {
    @Override
    public String name() {
        return "struct";
    }

    @Override
    public void open(Lua lua) {
        lua.define("pack", StructLibrary::pack);
        lua.define("unpack", StructLibrary::unpack);
        lua.define("size", StructLibrary::size);
    }

    private static int pack(Lua lua) {
        StructFormat format = new StructFormat(LuaArguments.view(lua, 1));
        // Valkey's messages call a missing value nil.
        lua.pushNil();
        try (LuaStringBuffer out = new LuaStringBuffer(lua, 0)) {
            for (int argument = 2; format.next(); ) {
                FixedWidthIntegers.write(out, 0, format.gapAt(out.length()), format.order);
                switch (format.kind) {
                    case SETTING -> {}
                    case INVALID -> throw format.problem();
                    case PADDING -> out.add(0);
                    case CHARACTERS, STRING -> packText(lua, argument++, format, out);
                    case SIGNED, UNSIGNED, FLOAT, DOUBLE -> {
                        long bits = bitsOf(LuaArguments.number(lua, argument++), format.kind);
                        FixedWidthIntegers.write(out, bits, format.size, format.order);
                    }
                }
            }
            out.push();
        }
        return 1;
    }

    private static void packText(Lua lua, int argument, StructFormat format, LuaStringBuffer out) {
        MemorySegment text = LuaArguments.view(lua, argument);
        if (text.byteSize() < format.size) {
            // Valkey names the argument after it.
            throw LuaError.argument(argument + 1, "string too short");
        }
        out.add(text, 0, format.size == 0 ? text.byteSize() : format.size);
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

    private static int unpack(Lua lua) {
        StructFormat format = new StructFormat(LuaArguments.view(lua, 1));
        MemorySegment data = LuaArguments.view(lua, 2);
        long at = LuaArguments.integer(lua, 3, 1) - 1L;
        if (at == -1) {
            throw LuaError.argument(3, "offset must be 1 or greater");
        }
        int arguments = lua.top();
        while (format.next()) {
            at += format.gapAt(at);
            long size = format.size;
            requireData(data, at, size);
            if (!lua.tryReserve(2)) {
                throw LuaError.of("stack overflow (too many results)");
            }
            switch (format.kind) {
                case SETTING, PADDING -> {}
                case INVALID -> throw format.problem();
                case CHARACTERS -> {
                    size = size == 0 ? popSize(lua, arguments) : size;
                    requireData(data, at, size);
                    lua.pushBytes(data, at, size);
                }
                case STRING -> size = pushTerminated(lua, data, at);
                case SIGNED, UNSIGNED, FLOAT, DOUBLE ->
                        lua.pushNumber(
                                numberOf(
                                        FixedWidthIntegers.read(
                                                data, at, format.size, format.order),
                                        format));
            }
            at += size;
        }
        lua.pushNumber((double) (at + 1));
        return lua.top() - arguments;
    }

    private static void requireData(MemorySegment data, long at, long size) {
        if (at < 0 || size < 0 || size > data.byteSize() - at) {
            throw LuaError.argument(2, "data string too short");
        }
    }

    /** Pops the previous result, which a "c0" field consumes as its size. */
    private static long popSize(Lua lua, int arguments) {
        if (lua.top() == arguments || !lua.isNumber(-1)) {
            throw LuaError.of("format 'c0' needs a previous size");
        }
        double size = lua.toNumber(-1);
        lua.pop(1);
        return Double.isNaN(size) ? -1 : (long) size;
    }

    /** Returns the bytes that it took, with the NUL. */
    private static long pushTerminated(Lua lua, MemorySegment data, long start) {
        long end = start;
        while (FixedWidthIntegers.at(data, end) != 0) {
            end++;
        }
        if (end == data.byteSize()) {
            throw LuaError.of("unfinished string in data");
        }
        lua.pushBytes(data, start, end - start);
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

    private static int size(Lua lua) {
        StructFormat format = new StructFormat(LuaArguments.view(lua, 1));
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
        lua.pushNumber((double) size);
        return 1;
    }
}
