package dev.olivine.server.commands.hashes;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;

/** Reads the {@code FIELDS numfields} that ends a command's options, with Valkey's errors. */
final class FieldsClause {
    private FieldsClause() {}

    /** Returns the index of the FIELDS keyword, which marks where the options end. */
    static int find(Call call) {
        for (int at = call.position(); at < call.request().count() - 1; at++) {
            if (call.request().is(at, "FIELDS")) {
                return at;
            }
        }
        throw miscounted();
    }

    /** Consumes {@code FIELDS numfields}, and throws unless that many fields follow. */
    static void consumeHeader(Call call, int wordsPerField) {
        if (!tryConsumeHeader(call, wordsPerField)) {
            throw miscounted();
        }
    }

    /** Like {@link #consumeHeader}, but returns false so that the caller can choose the error. */
    static boolean tryConsumeHeader(Call call, int wordsPerField) {
        // The keyword is skipped unchecked, because Valkey accepts any word here in commands that
        // have no options.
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
