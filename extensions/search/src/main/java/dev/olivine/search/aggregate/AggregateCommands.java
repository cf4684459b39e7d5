package dev.olivine.search.aggregate;

import static dev.olivine.search.schema.SearchArguments.nextInt;
import static dev.olivine.search.schema.SearchArguments.nextWord;
import static dev.olivine.search.schema.SearchArguments.unsupported;

import dev.olivine.search.aggregate.AggregateCursors.CursorPage;
import dev.olivine.search.command.QueryCommands;
import dev.olivine.search.index.SearchIndexes;
import dev.olivine.search.match.IndexAccess;
import dev.olivine.search.match.QueryRun;
import dev.olivine.search.query.SearchSettings;
import dev.olivine.search.schema.IndexDefinition;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandTrait;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.session.Reply;

import java.util.List;

/** FT.AGGREGATE and FT.CURSOR. */
public final class AggregateCommands {
    private final SearchIndexes indexes;
    private final SearchSettings settings;
    private final AggregateCursors cursors;

    public AggregateCommands(
            SearchIndexes indexes, SearchSettings settings, AggregateCursors cursors) {
        this.indexes = indexes;
        this.settings = settings;
        this.cursors = cursors;
    }

    public List<Command> commands() {
        return List.of(
                QueryCommands.onIndex("ft.aggregate index query [option...]", indexes)
                        .minArity(3)
                        .summary("Groups, sorts and transforms the documents that match a query.")
                        .runsWithServer(this::aggregate),
                Command.read("ft.cursor <READ | DEL> index cursor [COUNT count]")
                        .minArity(4)
                        .in(AclCategory.SEARCH)
                        .is(CommandTrait.LOCKS_AS_IT_GOES)
                        .reaches(IndexAccess.toIndexAt(2, indexes))
                        .summary("Returns more of an aggregation's rows, or drops them.")
                        .runsWithServer(this::cursor));
    }

    private void aggregate(ServerCall call) {
        String name = nextWord(call);
        AggregateRequest request = new AggregateRequest(call, settings);
        QueryRun run = new QueryRun(call, indexes, settings, name, request.options);
        AggregateResult result = AggregateResult.of(run, request);
        if (request.withCursor) {
            write(cursors.open(run.definition(), result, request), call.reply());
        } else {
            result.write(call.reply());
        }
    }

    private void cursor(ServerCall call) {
        boolean reads = call.accept("READ");
        if (!reads && !call.accept("DEL")) {
            throw unsupported("FT.CURSOR " + Utf8.excerpt(nextWord(call)));
        }
        IndexDefinition index =
                IndexAccess.require(call, indexes, nextWord(call), "No such index %s").definition();
        long id = call.nextLong("Bad cursor ID");
        int count =
                reads && call.accept("COUNT") ? nextInt(call, "COUNT", 0, Integer.MAX_VALUE) : 0;
        call.expectEnd();
        if (reads) {
            CursorPage page = cursors.read(index, id, count);
            if (page == null) {
                throw new CommandException("Cursor not found, id: " + id);
            }
            write(page, call.reply());
        } else if (cursors.delete(index, id)) {
            call.reply().ok();
        } else {
            throw new CommandException("Cursor does not exist");
        }
    }

    private static void write(CursorPage page, Reply reply) {
        reply.array(2);
        page.result().write(reply);
        reply.integer(page.id());
    }
}
