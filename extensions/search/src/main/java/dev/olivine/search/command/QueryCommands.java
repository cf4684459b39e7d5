package dev.olivine.search.command;

import static dev.olivine.search.schema.SearchArguments.nextWord;

import dev.olivine.search.index.Postings;
import dev.olivine.search.index.SearchIndexes;
import dev.olivine.search.match.IndexAccess;
import dev.olivine.search.match.QueryRun;
import dev.olivine.search.query.ParsedQuery;
import dev.olivine.search.query.QueryExplainer;
import dev.olivine.search.query.QueryOptions;
import dev.olivine.search.query.SearchSettings;
import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.FieldType;
import dev.olivine.search.schema.IndexCatalog.CatalogEntry;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandTrait;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.security.acl.SelectorCheck;
import dev.olivine.server.session.Reply;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** The commands that read an index. */
public final class QueryCommands {
    private final SearchIndexes indexes;
    private final SearchSettings settings;

    public QueryCommands(SearchIndexes indexes, SearchSettings settings) {
        this.indexes = indexes;
        this.settings = settings;
    }

    /**
     * Begins to declare a command whose first argument is an index, and which uses a {@link
     * QueryRun}.
     */
    public static CommandBuilder onIndex(String usage, SearchIndexes indexes) {
        return Command.read(usage)
                .in(AclCategory.SEARCH)
                .is(CommandTrait.LOCKS_AS_IT_GOES)
                .reaches(IndexAccess.toIndexAt(1, indexes));
    }

    public List<Command> commands() {
        return List.of(
                onIndex("ft.search index query [option...]", indexes)
                        .minArity(3)
                        .summary("Returns the documents that match a query.")
                        .runsWithServer(this::search),
                onIndex("ft.explain index query [option...]", indexes)
                        .minArity(3)
                        .summary("Returns how a query is understood.")
                        .runsWithServer(call -> call.reply().bulk(Utf8.bytes(explain(call)))),
                onIndex("ft.explaincli index query [option...]", indexes)
                        .minArity(3)
                        .summary("Returns how a query is understood, line by line.")
                        .runsWithServer(
                                call ->
                                        writeAll(
                                                call.reply(),
                                                List.of(explain(call).split("\n", -1)))),
                onIndex("ft.info index", indexes)
                        .arity(2)
                        .summary("Returns an index's definition and statistics.")
                        .runsWithServer(call -> IndexInfo.write(open(call), call.reply())),
                onIndex("ft.tagvals index field", indexes)
                        .arity(3)
                        .in(AclCategory.DANGEROUS)
                        .summary("Returns the distinct values of a TAG field.")
                        .runsWithServer(this::tagValues),
                onIndex("ft.syndump index", indexes)
                        .arity(2)
                        .summary("Returns each synonym with its groups.")
                        .runsWithServer(this::dumpSynonyms),
                Command.read("ft._list")
                        .in(AclCategory.SEARCH)
                        .summary("Lists the indexes that the user may query.")
                        .locks(Command.Scope.EVERY_SHARD)
                        .runsWithServer(this::list));
    }

    static void writeAll(Reply reply, Collection<String> texts) {
        reply.array(texts.size());
        texts.forEach(text -> reply.bulk(Utf8.bytes(text)));
    }

    private static void writeSet(Reply reply, Collection<String> texts) {
        reply.set(texts.size());
        texts.forEach(text -> reply.bulk(Utf8.bytes(text)));
    }

    private QueryRun open(ServerCall call) {
        String name = nextWord(call);
        IndexAccess.require(call, indexes, name, DefinitionCommands.UNKNOWN_INDEX);
        return new QueryRun(call, indexes, settings, name, new QueryOptions(settings));
    }

    private void search(ServerCall call) {
        String name = nextWord(call);
        SearchRequest request = new SearchRequest(call, settings);
        QueryRun run = new QueryRun(call, indexes, settings, name, request.options);
        ParsedQuery query = request.parseQuery(run);
        RankedPage page = new RankedPage(run, request, query);
        new SearchReply(run, request, page).write(call.reply());
    }

    private String explain(ServerCall call) {
        String name = nextWord(call);
        SearchRequest request = new SearchRequest(call, settings);
        QueryRun run = new QueryRun(call, indexes, settings, name, request.options);
        return QueryExplainer.explain(
                request.parseQuery(run),
                run.entry(),
                request.options,
                bytes -> {
                    run.budget().step(1);
                    run.budget().spend(bytes);
                });
    }

    private void tagValues(ServerCall call) {
        QueryRun run = open(call);
        FieldDefinition field = run.definition().field(nextWord(call));
        if (field == null || field.type() != FieldType.TAG) {
            throw new CommandException(field == null ? "No such field" : "Not a tag field");
        }
        List<String> tags = new ArrayList<>();
        for (Map.Entry<String, Postings> tag : run.view().terms(field).from("")) {
            run.budget().step(1);
            if (run.view().hasAny(tag.getValue())) {
                run.budget().spend(Long.BYTES);
                tags.add(tag.getKey());
            }
        }
        writeSet(call.reply(), tags);
    }

    private void dumpSynonyms(ServerCall call) {
        Map<String, List<String>> synonyms = open(call).entry().synonyms();
        call.reply().map(synonyms.size());
        synonyms.forEach(
                (term, groups) -> {
                    call.reply().bulk(Utf8.bytes(term));
                    writeAll(call.reply(), groups);
                });
    }

    private void list(ServerCall call) {
        writeSet(
                call.reply(),
                indexes.catalog().entries().values().stream()
                        .filter(
                                entry ->
                                        IndexAccess.allows(
                                                call, entry.definition(), SelectorCheck.READ))
                        .map(CatalogEntry::name)
                        .toList());
    }
}
