package dev.olivine.search.match;

import dev.olivine.search.index.IndexView;
import dev.olivine.search.index.Postings;
import dev.olivine.search.index.VectorFields;
import dev.olivine.search.match.TermMatcher.PostingsCursor;
import dev.olivine.search.match.UnaryMatchers.AllMatcher;
import dev.olivine.search.match.UnaryMatchers.NotMatcher;
import dev.olivine.search.match.UnaryMatchers.OptionalMatcher;
import dev.olivine.search.match.UnaryMatchers.SetMatcher;
import dev.olivine.search.match.UnaryMatchers.WeightMatcher;
import dev.olivine.search.query.QueryNode;
import dev.olivine.search.query.QueryNode.AllNode;
import dev.olivine.search.query.QueryNode.AndNode;
import dev.olivine.search.query.QueryNode.CircleNode;
import dev.olivine.search.query.QueryNode.IgnoredNode;
import dev.olivine.search.query.QueryNode.MissingNode;
import dev.olivine.search.query.QueryNode.NotNode;
import dev.olivine.search.query.QueryNode.OptionalNode;
import dev.olivine.search.query.QueryNode.OrNode;
import dev.olivine.search.query.QueryNode.PatternNode;
import dev.olivine.search.query.QueryNode.RadiusNode;
import dev.olivine.search.query.QueryNode.RangeNode;
import dev.olivine.search.query.QueryNode.TagNode;
import dev.olivine.search.query.QueryNode.WeightNode;
import dev.olivine.search.query.QueryNode.WordNode;
import dev.olivine.search.query.SearchSetting;
import dev.olivine.search.query.SearchSettings;
import dev.olivine.search.query.TermPattern;
import dev.olivine.search.query.VectorClause;
import dev.olivine.search.query.WordExpander;
import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.FieldFlag;
import dev.olivine.search.schema.FieldType;
import dev.olivine.search.text.Stemmers;
import dev.olivine.search.vector.VectorMatches;

import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Makes the matchers for a query, which is where its words and patterns are looked up. */
final class QueryPlanner {
    private static final int MATCHER_BYTES = 96;
    private static final int DISTANCE_BYTES = 80;

    private final IndexView view;
    private final VectorFields vectors;
    private final WordExpander expander;
    private final SearchSettings settings;
    private final QueryBudget budget;

    /** By a distance's name and then by document. */
    private final Map<String, Map<Integer, Double>> distances = new LinkedHashMap<>();

    private final Map<String, Set<FieldDefinition>> soughtWords = new HashMap<>();
    private int negations;
    private long size;
    private boolean hasCutExpansions;

    QueryPlanner(
            IndexView view,
            VectorFields vectors,
            WordExpander expander,
            SearchSettings settings,
            QueryBudget budget) {
        this.view = view;
        this.vectors = vectors;
        this.expander = expander;
        this.settings = settings;
        this.budget = budget;
    }

    DocumentMatcher plan(QueryNode node) {
        count();
        return switch (node) {
            case AllNode all -> new AllMatcher(view);
            case IgnoredNode ignored -> anyOf(List.of());
            case WordNode word ->
                    anyOf(
                            Stream.concat(Stream.of(word), expander.expansionsOf(word).stream())
                                    .flatMap(
                                            term ->
                                                    Stream.ofNullable(
                                                            term(term.fields(), term.word())))
                                    .toList());
            case TagNode tag ->
                    Objects.requireNonNullElseGet(
                            term(List.of(tag.field()), tag.tag()), () -> anyOf(List.of()));
            case PatternNode terms ->
                    anyOf(
                            expand(terms).stream()
                                    .flatMap(term -> Stream.ofNullable(term(terms.fields(), term)))
                                    .toList());
            case RangeNode range ->
                    range.field().has(FieldFlag.NOINDEX)
                            ? anyOf(List.of())
                            : NumberMatcher.of(range, view);
            case CircleNode circle ->
                    circle.field().has(FieldFlag.NOINDEX)
                            ? anyOf(List.of())
                            : NumberMatcher.of(circle, view);
            case MissingNode missing -> missing(missing.field());
            case RadiusNode range -> within(range);
            case AndNode all ->
                    new AndMatcher(planAll(all.children()), all.slop(), all.inOrder(), budget);
            case OrNode any -> anyOf(planAll(any.children()));
            case NotNode not -> negate(not.child());
            case OptionalNode optional -> new OptionalMatcher(plan(optional.child()), view);
            case WeightNode weighted ->
                    new WeightMatcher(plan(weighted.child()), weighted.weight());
        };
    }

    /** Returns the documents that a vector index has found, and keeps their distances. */
    RoaringBitmap documentsOf(VectorClause clause, VectorMatches found) {
        budget.spend((long) DISTANCE_BYTES * found.size());
        RoaringBitmap ids = new RoaringBitmap();
        Map<Integer, Double> byId = new HashMap<>();
        for (int rank = 0; rank < found.size(); rank++) {
            int id = view.idOfSlot(found.id(rank));
            if (id >= 0) {
                ids.add(id);
                byId.put(id, found.distance(rank));
            }
        }
        if (clause.distanceName() != null && negations == 0) {
            distances.put(clause.distanceName(), byId);
        }
        return ids;
    }

    Map<String, Double> distancesOf(int id) {
        if (distances.isEmpty()) {
            return Map.of();
        }
        Map<String, Double> found = new LinkedHashMap<>();
        distances.forEach(
                (name, byId) -> {
                    Double distance = byId.get(id);
                    if (distance != null) {
                        found.put(name, distance);
                    }
                });
        return found;
    }

    /** Returns how many matchers it has made, which is about the work of testing one document. */
    long size() {
        return size;
    }

    /** Returns the terms that the query looks for and the index has, each with its fields. */
    Map<String, Set<FieldDefinition>> soughtWords() {
        return soughtWords;
    }

    boolean hasCutExpansions() {
        return hasCutExpansions;
    }

    private List<DocumentMatcher> planAll(List<QueryNode> nodes) {
        List<DocumentMatcher> matchers = new ArrayList<>(nodes.size());
        for (QueryNode node : nodes) {
            matchers.add(plan(node));
        }
        return matchers;
    }

    private DocumentMatcher anyOf(List<DocumentMatcher> matchers) {
        return matchers.size() == 1 ? matchers.getFirst() : new OrMatcher(matchers, budget);
    }

    private DocumentMatcher negate(QueryNode child) {
        negations++;
        DocumentMatcher matcher = new NotMatcher(plan(child), view);
        negations--;
        return matcher;
    }

    /** Returns null if none of the fields has the term. */
    private @Nullable DocumentMatcher term(List<FieldDefinition> fields, String term) {
        List<PostingsCursor> cursors = new ArrayList<>();
        for (FieldDefinition field : fields) {
            budget.step(1);
            Postings postings = view.terms(field).postings(term);
            if (postings != null) {
                count();
                cursors.add(new PostingsCursor(postings, field));
                if (negations == 0 && field.type() == FieldType.TEXT) {
                    soughtWords.computeIfAbsent(term, word -> new HashSet<>()).add(field);
                }
            }
        }
        return cursors.isEmpty() ? null : new TermMatcher(cursors, view, budget);
    }

    private Set<String> expand(PatternNode node) {
        TermPattern pattern = node.pattern();
        Set<String> terms = new LinkedHashSet<>();
        if (pattern.isAffix() && pattern.text().length() < settings.get(SearchSetting.MINPREFIX)) {
            return terms;
        }
        String prefix = pattern.commonPrefix();
        for (FieldDefinition field : node.fields()) {
            for (Map.Entry<String, Postings> entry : view.terms(field).from(prefix)) {
                String term = entry.getKey();
                budget.step(1 + term.length() / 16);
                if (!term.startsWith(prefix)) {
                    break;
                }
                boolean isStem =
                        field.type() == FieldType.TEXT && term.startsWith(Stemmers.STEM_MARK);
                if (!isStem
                        && !terms.contains(term)
                        && pattern.fits(term)
                        && view.hasAny(entry.getValue())) {
                    if (terms.size() == settings.get(SearchSetting.MAXPREFIXEXPANSIONS)) {
                        hasCutExpansions = true;
                        return terms;
                    }
                    terms.add(term);
                }
            }
        }
        return terms;
    }

    private DocumentMatcher missing(FieldDefinition field) {
        RoaringBitmap ids = new RoaringBitmap();
        Postings postings = view.missing(field);
        if (postings != null) {
            int count = postings.size();
            ids.addN(postings.documents(), 0, count);
            budget.step(count);
            budget.spend(ids.getLongSizeInBytes());
        }
        return new SetMatcher(ids);
    }

    private DocumentMatcher within(RadiusNode range) {
        VectorClause clause = range.clause();
        VectorMatches found =
                vectors.search(
                        clause.field(),
                        index ->
                                index.within(
                                        clause.vector().toArray(),
                                        range.radius(),
                                        clause.epsilon(),
                                        budget::check));
        return new SetMatcher(documentsOf(clause, found));
    }

    private void count() {
        size++;
        budget.step(1);
        budget.spend(MATCHER_BYTES);
    }
}
