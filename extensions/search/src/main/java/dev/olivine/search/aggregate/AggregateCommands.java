package dev.olivine.search.aggregate;

import static dev.olivine.search.schema.SearchArguments.nextInt;
import static dev.olivine.search.schema.SearchArguments.nextWord;
import static dev.olivine.search.schema.SearchArguments.unsupported;

import dev.olivine.search.aggregate.AggregateCursors.CursorPage;
import dev.olivine.search.command.QueryCommands;
import dev.olivine.search.index.SearchIndexes;
import dev.olivine.search.match.IndexAccess;
import dev.olivine.search.match.QueryRun;
import dev.olivine.search.match.SearchHit;
import dev.olivine.search.query.ParsedQuery;
import dev.olivine.search.query.QueryOptions;
import dev.olivine.search.query.SearchSettings;
import dev.olivine.search.query.VectorClause;
import dev.olivine.search.schema.IndexDefinition;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandTrait;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** FT.AGGREGATE, FT.HYBRID and FT.CURSOR. */
public final class AggregateCommands {
    private static final int HIT_BYTES = 160;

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
                QueryCommands.onIndex(
                                "ft.hybrid index SEARCH query VSIM field vector [option...]",
                                indexes)
                        .minArity(7)
                        .summary("Fuses the rankings of a text query and a vector query.")
                        .runsWithServer(this::hybrid),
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
        Bytes text = call.nextBytes();
        AggregateRequest request = new AggregateRequest(call, new QueryOptions(settings), false);
        QueryRun run = new QueryRun(call, indexes, settings, name, request.options);
        ParsedQuery query = run.parse(text);
        RowSource source = new RowSource(run, request, query.distanceNames(), request.addsScores);
        AggregateResult result =
                AggregateResult.of(
                        run,
                        request.steps,
                        source,
                        visitor -> forEachHit(run, query, request.addsScores, visitor));
        if (request.withCursor) {
            write(cursors.open(run.definition(), result, request), call.reply());
        } else {
            result.write(call.reply());
        }
    }

    /** Gives the matches of a KNN query nearest first. */
    private static void forEachHit(
            QueryRun run, ParsedQuery query, boolean scores, Consumer<SearchHit> visitor) {
        VectorClause nearest = query.nearest();
        if (nearest == null) {
            run.forEachHit(query, scores, visitor);
            return;
        }
        List<SearchHit> hits = new ArrayList<>();
        run.forEachHit(
                query,
                scores,
                hit -> {
                    run.budget().spend(HIT_BYTES);
                    hits.add(hit);
                });
        hits.sort(
                Comparator.comparingDouble(
                        hit -> hit.distances().getOrDefault(nearest.distanceName(), 0.0)));
        hits.forEach(visitor);
    }

    private void hybrid(ServerCall call) {
        long start = System.nanoTime();
        String name = nextWord(call);
        QueryOptions options = new QueryOptions(settings);
        options.useAtLeastDialect(2);
        HybridQuery query = new HybridQuery(call, options);
        AggregateRequest request = new AggregateRequest(call, options, true);
        request.addHybridDefaults(!query.labelsFusedScore());
        QueryRun run = new QueryRun(call, indexes, settings, name, options);
        RowSource source = new RowSource(run, request, query.labels(), true);
        AggregateResult.of(run, request.steps, source, visitor -> query.rank(run).forEach(visitor))
                .writeAsHybrid(call.reply(), (System.nanoTime() - start) / 1e6);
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
