package dev.olivine.server.commands.streams;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.StreamId;

import java.util.ArrayList;
import java.util.List;

/**
 * Where the IDs of an {@code IDS numids id...} clause are in a request. They are parsed last,
 * because Redis reports every other error first.
 */
record IdsClause(int position, int count) {
    /** Reads the count that follows IDS, and steps over that many arguments. */
    static IdsClause skip(Call call, long maxCount, String ifOutOfRange, String ifTooFew) {
        long count = call.nextLong(ifOutOfRange);
        if (count < 1 || count > maxCount) {
            throw CommandException.error(ifOutOfRange);
        } else if (count > call.remaining()) {
            throw CommandException.error(ifTooFew);
        }
        IdsClause clause = new IdsClause(call.position(), (int) count);
        call.seek(clause.position + clause.count);
        return clause;
    }

    List<StreamId> parse(Call call) {
        List<StreamId> ids = new ArrayList<>(count);
        call.seek(position);
        while (ids.size() < count) {
            ids.add(StreamIdSyntax.exact(call.nextBytes()));
        }
        return ids;
    }
}
