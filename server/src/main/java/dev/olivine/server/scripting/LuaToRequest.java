package dev.olivine.server.scripting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.protocol.Doubles;
import dev.olivine.protocol.Integers;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.scripting.lua.Lua;
import dev.olivine.server.scripting.lua.LuaType;

import org.jspecify.annotations.Nullable;

/** Turns the arguments of redis.call into a request. */
final class LuaToRequest {
    /** Valkey prints whole numbers up to this size with all their digits. */
    private static final double MAX_INTEGER = 0x1p62;

    /** Requests up to this size are built without reserving memory. */
    private static final int MAX_UNRESERVED_BYTES = 64 * 1024;

    private static final int MAX_BYTES = Integer.MAX_VALUE - 64;

    private LuaToRequest() {}

    /**
     * Builds a request from the stack. It copies the bytes, as the log may hold them until the end.
     */
    static Request of(Lua lua, ScriptRun run) {
        int count = lua.top();
        if (count == 0) {
            throw CommandException.error("Please specify at least one argument for this call");
        }
        byte[] @Nullable [] numbers = new byte[count][];
        long bytes = 0;
        int longest = 0;
        for (int i = 0; i < count; i++) {
            LuaType type = lua.type(i + 1);
            if (type != LuaType.STRING && type != LuaType.NUMBER) {
                throw CommandException.error("Command arguments must be strings or integers");
            }
            byte[] number = type == LuaType.NUMBER ? digits(lua.toNumber(i + 1)) : null;
            numbers[i] = number;
            int length = number == null ? lua.length(i + 1) : number.length;
            bytes += RequestBuilder.sizeOf(length);
            longest = Math.max(longest, length);
        }
        // The same string may be passed many times, so the request can be far larger than Lua's
        // memory.
        if (bytes > MAX_UNRESERVED_BYTES) {
            lua.requireMemory(bytes - longest);
            run.call.memory().require(2 * bytes);
        }
        if (bytes > MAX_BYTES) {
            throw CommandException.error("the arguments of a call cannot be longer than 2 GB");
        }
        RequestBuilder request = new RequestBuilder(count, (int) bytes);
        for (int i = 0; i < count; i++) {
            byte[] number = numbers[i];
            if (number == null) {
                lua.copyString(i + 1, request.data(), request.add(lua.length(i + 1)));
            } else {
                request.add(number);
            }
        }
        return request.build();
    }

    /** Formats a number at full precision, which Lua's tostring does not. */
    private static byte[] digits(double number) {
        if (Math.abs(number) <= MAX_INTEGER && number == Math.rint(number)) {
            return Integers.toBytes((long) number);
        } else if (Double.isNaN(number)) {
            return (Double.doubleToRawLongBits(number) < 0 ? "-nan" : "nan").getBytes(ISO_8859_1);
        }
        return Doubles.toBytes(number);
    }
}
