package dev.olivine.server.scripting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.vm.LuaCall;
import dev.olivine.protocol.Doubles;
import dev.olivine.protocol.Integers;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestBuilder;
import dev.olivine.server.dispatch.api.CommandException;

/**
 * Turns the arguments of redis.call into a request.
 *
 * <p>The log and other observers may refer to a request's bytes until the unit ends. So a unit's
 * requests follow each other in one buffer, and any that do not fit there get their own.
 */
final class LuaToRequest {
    /** Valkey prints whole numbers up to this size with all their digits. */
    private static final double MAX_INTEGER = 0x1p62;

    /** Requests up to this size are built without reserving memory. */
    private static final int MAX_UNRESERVED_BYTES = 64 * 1024;

    private static final int MAX_BYTES = Integer.MAX_VALUE - 64;

    private static final int SHARED_WORDS = 128;
    private static final int SHARED_BYTES = 32 * 1024;

    private final RequestBuilder shared = new RequestBuilder(SHARED_WORDS, SHARED_BYTES);

    /** Says that the units of all earlier requests have ended. */
    void beginUnit() {
        shared.clear();
    }

    /** Builds a request. The object, unlike its bytes, is good only until the next is built. */
    Request of(LuaCall call, ScriptRun run) {
        int count = call.count();
        if (count == 0) {
            throw CommandException.error("Please specify at least one argument for this call");
        }
        long bytes = 0;
        for (int i = 1; i <= count; i++) {
            LuaString text = call.stringOrNull(i);
            bytes += RequestBuilder.sizeOf(text != null ? text.length() : prepareNumber(call, i));
        }
        // The same string may be passed many times, so the request can be far larger than Lua's
        // memory.
        if (bytes > MAX_BYTES) {
            throw CommandException.error("the arguments of a call cannot be longer than 2 GB");
        } else if (bytes > MAX_UNRESERVED_BYTES && !run.call.memory().tryRequire(2 * bytes)) {
            throw new CommandException(
                    "OOM there is no room for the " + bytes + " bytes of this call's arguments");
        }
        RequestBuilder request =
                shared.tryStartNext(count, (int) bytes)
                        ? shared
                        : new RequestBuilder(count, (int) bytes);
        for (int i = 1; i <= count; i++) {
            LuaString text = call.stringOrNull(i);
            if (text != null) {
                request.add(text.bytes());
            } else {
                request.addDigits((long) call.number(i));
            }
        }
        return request.build();
    }

    /**
     * Returns a number's length as a word. One that is not whole becomes a string, at full
     * precision, which Lua's tostring does not give.
     */
    private static int prepareNumber(LuaCall call, int index) {
        if (!call.isNumber(index)) {
            throw CommandException.error("Command arguments must be strings or integers");
        }
        double number = call.number(index);
        if (number == (long) number && Math.abs(number) <= MAX_INTEGER) {
            return Integers.length((long) number);
        }
        byte[] digits =
                Double.isNaN(number)
                        ? (Double.doubleToRawLongBits(number) < 0 ? "-nan" : "nan")
                                .getBytes(ISO_8859_1)
                        : Doubles.toBytes(number);
        call.set(index, LuaString.adopt(call.meter(), digits));
        return digits.length;
    }
}
