package dev.olivine.server.commands.collections;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Key;

import java.util.ArrayList;
import java.util.List;

/** Reads count arguments, and rejects bad ones with Valkey's error messages. */
public final class CountArguments {
    private CountArguments() {}

    public static long nextAtLeast(Call call, long least, String error) {
        long count = call.nextLong(error);
        if (count < least) {
            throw CommandException.error(error);
        }
        return count;
    }

    /** Reads a count that may be zero, such as LPOP's. */
    public static long nextNotNegative(Call call) {
        return nextAtLeast(call, 0, "value is out of range, must be positive");
    }

    /**
     * Reads a count whose sign gives a direction. It rejects the one long that cannot be negated.
     */
    public static long nextSigned(Call call) {
        long count = call.nextLong();
        if (count == Long.MIN_VALUE) {
            throw CommandException.error(
                    "value is out of range, value must between -9223372036854775807 and"
                            + " 9223372036854775807");
        }
        return count;
    }

    public static List<Key> nextKeys(Call call, long count) {
        if (count > call.remaining()) {
            throw CommandException.syntax();
        }
        List<Key> keys = new ArrayList<>((int) count);
        while (keys.size() < count) {
            keys.add(call.nextKey());
        }
        return keys;
    }
}
