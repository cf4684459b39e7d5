package dev.olivine.search.match;

import dev.olivine.search.index.IndexView;
import dev.olivine.search.index.IndexedDocument;
import dev.olivine.search.index.SearchIndex;
import dev.olivine.search.index.SearchIndexes;
import dev.olivine.search.index.ShardAccess;
import dev.olivine.search.query.ParsedQuery;
import dev.olivine.search.query.QueryNode;
import dev.olivine.search.query.QueryOptions;
import dev.olivine.search.query.QueryParser;
import dev.olivine.search.query.Scorer;
import dev.olivine.search.query.SearchSettings;
import dev.olivine.search.query.VectorClause;
import dev.olivine.search.query.WordExpander;
import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.IndexCatalog.CatalogEntry;
import dev.olivine.search.schema.IndexDefinition;
import dev.olivine.search.source.DocumentReader;
import dev.olivine.search.source.SourceDocument;
import dev.olivine.search.text.TextLanguage;
import dev.olivine.search.vector.IdFilter;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/**
 * One command's use of one index: it finds a query's matches, and loads their keys.
 *
 * <p>It first waits until the index has every earlier write, and then reads one {@link IndexView}
 * with no lock. Shards are locked only for a moment, to load a few keys. So the command declares no
 * keys, and {@code CommandTrait.LOCKS_AS_IT_GOES}. In a transaction or a script, which holds every
 * shard, it uses that unit's locks. It is good until the command ends.
 */
public final class QueryRun {
    private static final int KEYS_PER_LOCK = 64;

    private final SearchSettings settings;
    private final QueryOptions options;
    private final ShardAccess shards;
    private final CatalogEntry entry;
    private final SearchIndex index;
    private final QueryBudget budget;
    private final DocumentReader reader;
    private final Map<String, Set<FieldDefinition>> soughtWords = new HashMap<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    private @Nullable IndexView view;

    /**
     * Finds an index by its name or an alias, and throws unless the client may read all its keys.
     */
    public QueryRun(
            ServerCall call,
            SearchIndexes indexes,
            SearchSettings settings,
            String name,
            QueryOptions options) {
        this.settings = settings;
        this.options = options;
        boolean holdsShards = call.keyspace().holdsEveryShard();
        shards =
                holdsShards
                        ? step -> step.accept(call.keyspace())
                        : ownLocks(call, indexes.keyspace());
        List<CatalogEntry> entries = new ArrayList<>();
        List<SearchIndex> running = new ArrayList<>();
        shards.withEveryShard(
                locked -> {
                    entries.add(IndexAccess.require(call, indexes, name, "No such index %s"));
                    running.add(indexes.indexOf(entries.getFirst()));
                });
        entry = entries.getFirst();
        index = running.getFirst();
        reader = new DocumentReader(entry.definition().rule().keyType(), call.memory()::spend);
        budget =
                new QueryBudget(
                        call.memory(),
                        options.timeoutMillis(),
                        holdsShards,
                        () -> {
                            if (indexes.isStopped()) {
                                throw CommandException.error("the server is stopping");
                            }
                            requireOpen();
                        });
    }

    public CatalogEntry entry() {
        return entry;
    }

    public IndexDefinition definition() {
        return entry.definition();
    }

    public QueryBudget budget() {
        return budget;
    }

    public TextLanguage language() {
        return options.language(definition());
    }

    public SearchIndex index() {
        return index;
    }

    /** Returns what RESP3 replies list under {@code warning}. */
    public Set<String> warnings() {
        return warnings;
    }

    public ParsedQuery parse(Bytes query) {
        return QueryParser.parse(query, definition(), options);
    }

    /**
     * Returns whether the queries so far looked for a term in a field, and not under a negation.
     */
    public boolean hasSought(String term, FieldDefinition field) {
        return soughtWords.getOrDefault(term, Set.of()).contains(field);
    }

    /** Returns the index with every write before this command. Later calls return the same view. */
    public IndexView view() {
        while (view == null) {
            long retries = index.retries();
            IndexView current = index.catchUp(shards, budget::checkWhileWaiting);
            budget.checkWhileWaiting();
            requireOpen();
            if (index.lacksMemory()) {
                throw new CommandException(
                        "OOM the index lacks some keys, because the heap is full; delete keys or"
                                + " give the server more memory");
            }
            // The view may have later writes too, and the reply must wait for the log to have them.
            shards.withEveryShard(locked -> {});
            // A key that was tried again meanwhile may be neither in the view nor left out.
            view = index.retries() == retries ? current : null;
        }
        return view;
    }

    /**
     * Returns the index as it is if it is being built or lacks memory, and otherwise the {@link
     * #view}.
     */
    public IndexView viewWithoutWaiting() {
        index.work(shards);
        return index.isBuilding() || index.lacksMemory() ? index.view() : view();
    }

    /**
     * Gives a query's matches, in the order in which they were indexed.
     *
     * @param scores false to save the work of scoring, and give each a score of 0
     */
    public void forEachHit(ParsedQuery query, boolean scores, Consumer<SearchHit> visitor) {
        if (!scores || options.scorer() != Scorer.BM25STD_NORM) {
            match(query, scores, visitor);
            return;
        }
        DoubleSummaryStatistics raw = new DoubleSummaryStatistics();
        match(query, true, hit -> raw.accept(hit.score()));
        double highest = raw.getMax() > 0 ? raw.getMax() : 1;
        match(
                query,
                true,
                hit ->
                        visitor.accept(
                                new SearchHit(
                                        hit.id(),
                                        hit.document(),
                                        hit.score() / highest,
                                        hit.distances())));
    }

    /**
     * Reads the keys of some hits, in their order, and leaves out those that are gone by now.
     *
     * @param visitor runs with every shard locked, and so should only copy what it needs. It must
     *     not call {@link QueryBudget#check} or {@link QueryBudget#step}.
     */
    public void load(List<SearchHit> hits, BiConsumer<SearchHit, SourceDocument> visitor) {
        for (int from = 0; from < hits.size(); from += KEYS_PER_LOCK) {
            List<SearchHit> batch = hits.subList(from, Math.min(from + KEYS_PER_LOCK, hits.size()));
            shards.withEveryShard(
                    locked -> {
                        requireOpen();
                        for (SearchHit hit : batch) {
                            SourceDocument source = reader.open(locked, hit.document().key());
                            if (source != null) {
                                visitor.accept(hit, source);
                            }
                        }
                    });
            budget.check();
        }
    }

    private static ShardAccess ownLocks(ServerCall call, Keyspace keyspace) {
        call.keyspace().endReservation();
        ShardAccess own = ShardAccess.locking(keyspace, false);
        return step ->
                own.withEveryShard(
                        locked -> {
                            call.keyspace()
                                    .dependOn(
                                            Math.max(
                                                    call.keyspace().logPosition(),
                                                    locked.logPosition()));
                            step.accept(locked);
                        });
    }

    private void match(ParsedQuery query, boolean scores, Consumer<SearchHit> visitor) {
        IndexView current = view();
        QueryPlanner planner =
                new QueryPlanner(
                        current,
                        index.vectors(),
                        new WordExpander(entry, options),
                        settings,
                        budget);
        RoaringBitmap candidates = nearest(query, planner);
        DocumentMatcher root = planner.plan(query.root());
        if (query.nearest() == null) {
            root.collect(candidates);
        }
        Scoring scoring = new Scoring(options, current);
        forEachMatch(
                root,
                candidates,
                planner,
                id -> {
                    IndexedDocument document = current.document(id);
                    visitor.accept(
                            new SearchHit(
                                    id,
                                    document,
                                    scores ? scoring.of(root, document) : 0,
                                    planner.distancesOf(id)));
                });
        soughtWords.putAll(planner.soughtWords());
        if (planner.hasCutExpansions()) {
            warnings.add("Max prefix expansions limit was reached");
        }
    }

    /** Returns the documents that a KNN clause picks, or none if the query has no such clause. */
    private RoaringBitmap nearest(ParsedQuery query, QueryPlanner planner) {
        VectorClause clause = query.nearest();
        if (clause == null) {
            return new RoaringBitmap();
        }
        IdFilter filter =
                query.root() instanceof QueryNode.AllNode && !options.limitsKeys()
                        ? null
                        : slotsOf(query.root(), planner);
        int k = Math.min(query.k(), view().size());
        return planner.documentsOf(
                clause,
                index.vectors()
                        .search(
                                clause.field(),
                                vectors ->
                                        vectors.nearest(
                                                clause.vector().toArray(),
                                                k,
                                                clause.efRuntime(),
                                                filter,
                                                budget::check)));
    }

    private IdFilter slotsOf(QueryNode filter, QueryPlanner planner) {
        DocumentMatcher matcher = planner.plan(filter);
        RoaringBitmap candidates = new RoaringBitmap();
        matcher.collect(candidates);
        BitSet slots = new BitSet();
        forEachMatch(matcher, candidates, planner, id -> slots.set(view().document(id).slot()));
        return IdFilter.of(slots);
    }

    private void forEachMatch(
            DocumentMatcher matcher,
            RoaringBitmap candidates,
            QueryPlanner planner,
            IntConsumer visitor) {
        IndexView current = view();
        for (IntIterator ids = candidates.getIntIterator(); ids.hasNext(); ) {
            int id = ids.next();
            budget.step(planner.size());
            budget.beginDocument();
            if (current.has(id)
                    && matcher.matches(id)
                    && (!options.limitsKeys() || options.allowsKey(current.document(id).key()))) {
                visitor.accept(id);
            }
        }
    }

    private void requireOpen() {
        if (index.isClosed()) {
            throw CommandException.error("the index was dropped or changed during the query");
        }
    }
}
