package dev.olivine.server.commands.hashes;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;

/** Reads the {@code FIELDS numfields} that ends a command's options, with Valkey's errors. */
final class FieldList {
    private FieldList() {}

    /** The position of the keyword, from the cursor on. It is found before any option is read. */
    static int find(Call call) {
        for (int at = call.position(); at < call.request().count() - 1; at++) {
            if (call.request().is(at, "FIELDS")) {
                return at;
            }
        }
        throw miscounted();
    }

    /** Steps over the keyword and the count, which must be that of the fields that follow. */
    static void enter(Call call, int wordsPerField) {
        if (!isCounted(call, wordsPerField)) {
            throw miscounted();
        }
    }

    /** As {@link #enter}, for a command with an error of its own. */
    static boolean isCounted(Call call, int wordsPerField) {
        // Where no option can come first, Valkey takes any word for the keyword.
        call.seek(call.position() + 1);
        long count = call.nextLong();
        return count > 0
                && call.remaining() % wordsPerField == 0
                && count == call.remaining() / wordsPerField;
    }

    private static CommandException miscounted() {
        return CommandException.error(
                "numfields should be greater than 0 and match the provided number of fields");
    }
}
