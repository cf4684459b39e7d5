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
    static IdsClause skip(Call call, String ifNotPositive, String ifTooFew) {
        long count = call.nextLong(ifNotPositive);
        if (count < 1) {
            throw CommandException.error(ifNotPositive);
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
