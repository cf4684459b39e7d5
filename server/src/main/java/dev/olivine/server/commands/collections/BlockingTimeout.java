package dev.olivine.server.commands.collections;

import dev.olivine.protocol.Doubles;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import java.util.regex.Pattern;

/** Parses the timeout of a blocking command. A result of 0 means to wait forever. */
public final class BlockingTimeout {
    /** Unlike a score, a timeout may be hexadecimal in Valkey. */
    private static final Pattern HEX = Pattern.compile("[+-]?0[xX]\\p{XDigit}+(\\.\\p{XDigit}*)?");

    private static final int MAX_HEX_BYTES = 64;

    private BlockingTimeout() {}

    /**
     * Reads a timeout in seconds, which may have a fraction, and returns milliseconds. It rounds
     * up, so that a tiny timeout does not become 0 and wait forever.
     */
    public static long next(Call call) {
        return millis(call, call.nextBytes());
    }

    /** Like {@link #next}, but parses an argument that has already been read. */
    public static long millis(Call call, Bytes seconds) {
        double millis;
        try {
            millis = Math.ceil(1000 * parse(seconds));
        } catch (NumberFormatException e) {
            throw CommandException.error("timeout is not a float or out of range");
        }
        return checked(call, (long) millis);
    }

    /** Reads a timeout in whole milliseconds, as XREAD's BLOCK option gives it. */
    public static long nextMillis(Call call) {
        return checked(call, call.nextLong("timeout is not an integer or out of range"));
    }

    private static long checked(Call call, long millis) {
        if (millis < 0) {
            throw CommandException.error("timeout is negative");
        } else if (millis > Long.MAX_VALUE - Math.max(call.now(), 1)) {
            throw CommandException.error("timeout is out of range");
        }
        return millis;
    }

    private static double parse(Bytes text) {
        // Most timeouts are a digit or two, which spares them the pattern.
        return text.length() > 2
                        && text.length() <= MAX_HEX_BYTES
                        && HEX.matcher(text.toString()).matches()
                ? Double.parseDouble(text + "p0")
                : Doubles.parse(text.array(), text.offset(), text.length());
    }
}
