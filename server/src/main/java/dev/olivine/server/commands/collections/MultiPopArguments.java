package dev.olivine.server.commands.collections;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Key;

import java.util.List;

/**
 * The arguments of LMPOP, ZMPOP and their blocking forms, from {@code numkeys} on.
 *
 * @param fromFirst whether to pop a list's head or the lowest scores, rather than the other end
 */
public record MultiPopArguments(List<Key> keys, boolean fromFirst, long count) {
    /**
     * Parses the arguments. {@code first} and {@code last} name the ends, such as LEFT and RIGHT.
     */
    public static MultiPopArguments parse(Call call, String first, String last) {
        List<Key> keys =
                CountArguments.nextKeys(
                        call,
                        CountArguments.nextAtLeast(call, 1, "numkeys should be greater than 0"));
        boolean fromFirst = call.accept(first);
        if (!fromFirst && !call.accept(last)) {
            throw CommandException.syntax();
        }
        long count = 1;
        if (call.remaining() >= 2 && call.accept("COUNT")) {
            count = CountArguments.nextAtLeast(call, 1, "count should be greater than 0");
        }
        call.expectEnd();
        return new MultiPopArguments(keys, fromFirst, count);
    }
}
