package dev.olivine.server.scripting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.protocol.Doubles;
import dev.olivine.protocol.Integers;
import dev.olivine.protocol.Request;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.lua.Lua;

import java.util.Arrays;

/** Turns the arguments of redis.call into a request. */
final class ToRequest {
    /** Up to here, Valkey writes a whole number with all its digits. */
    private static final double MAX_INTEGER = 0x1p62;

    /** Requests this small are not worth a claim on the heap. */
    private static final int FREE_BYTES = 64 * 1024;

    private ToRequest() {}

    /** The request has bytes of its own, since the log may hold it until the script ends. */
    static Request of(Lua lua, Run run) {
        byte[][] words = new byte[lua.top()][];
        if (words.length == 0) {
            throw CommandException.error("Please specify at least one argument for this call");
        }
        long bytes = 0;
        for (int i = 0; i < words.length; i++) {
            words[i] =
                    switch (lua.type(i + 1)) {
                        case STRING -> {
                            int length = lua.length(i + 1);
                            bytes += length;
                            // One string may be given any number of times.
                            if (bytes > FREE_BYTES) {
                                lua.requireMemory(bytes - length);
                                run.call.requireMemory(2L * length);
                            }
                            yield lua.toBytes(i + 1);
                        }
                        case NUMBER -> digits(lua.toNumber(i + 1));
                        default ->
                                throw CommandException.error(
                                        "Command arguments must be strings or integers");
                    };
        }
        return Request.of(Arrays.asList(words));
    }

    /** Unlike tostring, it keeps every digit. */
    private static byte[] digits(double number) {
        if (Math.abs(number) <= MAX_INTEGER && number == Math.rint(number)) {
            return Integers.toBytes((long) number);
        } else if (Double.isNaN(number)) {
            return (Double.doubleToRawLongBits(number) < 0 ? "-nan" : "nan").getBytes(ISO_8859_1);
        }
        return Doubles.toBytes(number);
    }
}
