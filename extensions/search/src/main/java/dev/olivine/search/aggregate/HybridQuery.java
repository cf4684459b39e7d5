package dev.olivine.search.aggregate;

import static dev.olivine.search.schema.SearchArguments.nextCount;
import static dev.olivine.search.schema.SearchArguments.nextInt;
import static dev.olivine.search.schema.SearchArguments.nextNumber;
import static dev.olivine.search.schema.SearchArguments.nextWord;
import static dev.olivine.search.schema.SearchArguments.refusal;
import static dev.olivine.search.schema.SearchArguments.unknownArgument;

import dev.olivine.search.match.QueryRun;
import dev.olivine.search.match.SearchHit;
import dev.olivine.search.query.ParsedQuery;
import dev.olivine.search.query.QueryNode;
import dev.olivine.search.query.QueryOptions;
import dev.olivine.search.query.VectorClause;
import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.FieldType;
import dev.olivine.search.schema.SearchArguments;
import dev.olivine.search.text.Utf8;
import dev.olivine.search.vector.VectorMetric;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The start of FT.HYBRID: a text query, a vector query, and how their rankings are fused. What
 * follows is read as in FT.AGGREGATE.
 */
final class HybridQuery {
    private static final int MAX_WINDOW = 1_000_000;
    private static final int HIT_BYTES = 320;
    private static final String DISTANCE = "__distance";
    private static final Comparator<SearchHit> BEST_FIRST =
            Comparator.comparingDouble(SearchHit::score).reversed().thenComparingInt(SearchHit::id);

    private final QueryOptions options;
    private final Bytes text;
    private final String vectorField;
    private final Bytes vector;

    /** What a {@link VectorClause} takes, such as EF_RUNTIME. */
    private final Map<String, String> attributes = new LinkedHashMap<>();

    private @Nullable String textLabel;
    private @Nullable String vectorLabel;
    private @Nullable String fusedLabel;
    private @Nullable Bytes filter;
    private @Nullable Double radius;
    private int k = 10;
    private int window = 20;
    private boolean isLinear;
    private double constant = 60;
    private double alpha = 0.3;
    private double beta = 0.7;

    HybridQuery(Arguments arguments, QueryOptions options) {
        this.options = options;
        arguments.accept("2"); // Redis takes the number of queries here.
        if (!arguments.accept("SEARCH")) {
            throw new CommandException("SEARCH keyword is required");
        }
        text = arguments.nextBytes();
        while (!arguments.accept("VSIM")) {
            if (arguments.accept("YIELD_SCORE_AS")) {
                textLabel = nextWord(arguments);
            } else if (!arguments.hasNext()) {
                throw new CommandException("VSIM argument is required");
            } else if (!isNext(arguments, "SCORER") || !options.accept(arguments)) {
                throw unknownArgument(arguments);
            }
        }
        vectorField = nextWord(arguments);
        vector = arguments.nextBytes();
        readVectorOptions(arguments);
        if (arguments.accept("COMBINE")) {
            readFusion(arguments);
        }
    }

    private static boolean isNext(Arguments arguments, String keyword) {
        int start = arguments.position();
        boolean isNext = arguments.accept(keyword);
        arguments.seek(start);
        return isNext;
    }

    /** Returns the names that YIELD_SCORE_AS gave. */
    List<String> labels() {
        return Stream.of(textLabel, vectorLabel, fusedLabel).filter(Objects::nonNull).toList();
    }

    boolean labelsFusedScore() {
        return fusedLabel != null;
    }

    /** Returns the fused ranking. A hit has the {@link #labels} in the place of distances. */
    List<SearchHit> rank(QueryRun run) {
        Map<Integer, SearchHit> fused = new HashMap<>();
        List<SearchHit> byVector = rankByVector(run);
        ParsedQuery byText =
                new ParsedQuery(withoutTagScores(parse(run, text).root()), null, 0, List.of());
        fuse(best(run, byText, true, hit -> hit), alpha, textLabel, fused);
        fuse(byVector, beta, vectorLabel, fused);
        if (fusedLabel != null) {
            for (SearchHit hit : fused.values()) {
                hit.distances().put(fusedLabel, hit.score());
            }
        }
        return fused.values().stream().sorted(BEST_FIRST).toList();
    }

    private void fuse(
            List<SearchHit> ranking,
            double weight,
            @Nullable String label,
            Map<Integer, SearchHit> fused) {
        int rank = 0;
        for (SearchHit hit : ranking) {
            rank++;
            SearchHit earlier = fused.get(hit.id());
            Map<String, Double> scores = earlier == null ? new HashMap<>() : earlier.distances();
            if (label != null) {
                scores.put(label, hit.score());
            }
            double share = isLinear ? weight * hit.score() : 1 / (constant + rank);
            fused.put(
                    hit.id(),
                    new SearchHit(
                            hit.id(),
                            hit.document(),
                            share + (earlier == null ? 0 : earlier.score()),
                            scores));
        }
    }

    private List<SearchHit> rankByVector(QueryRun run) {
        FieldDefinition field = run.definition().field(RowLayout.withoutAt(vectorField));
        if (!vectorField.startsWith("@")) {
            throw new CommandException("Missing @ prefix for vector field name");
        } else if (field == null || field.type() != FieldType.VECTOR) {
            throw refusal("Expected a VECTOR field `%s`", vectorField);
        } else if (vector.length() == 0 || vector.at(0) != '$') {
            throw new CommandException(
                    "Invalid vector argument, expected a parameter name starting with $");
        }
        VectorClause clause =
                new VectorClause(
                        field, options.parameter(Utf8.text(vector).substring(1)), DISTANCE);
        for (Map.Entry<String, String> attribute : attributes.entrySet()) {
            clause = clause.with(attribute.getKey(), attribute.getValue());
        }
        QueryNode root = filter == null ? new QueryNode.AllNode() : parse(run, filter).root();
        ParsedQuery query =
                radius == null
                        ? new ParsedQuery(root, clause, Math.min(k, window), List.of(DISTANCE))
                        : new ParsedQuery(
                                        new QueryNode.RadiusNode(clause, radius),
                                        null,
                                        0,
                                        List.of(DISTANCE))
                                .and(filter == null ? List.of() : List.of(root));
        return best(
                run,
                query,
                false,
                hit -> {
                    double distance = Objects.requireNonNull(hit.distances().get(DISTANCE));
                    double similarity =
                            field.vectorSpec().metric() == VectorMetric.L2
                                    ? 1 / (1 + distance)
                                    : 1 - distance / 2;
                    return new SearchHit(hit.id(), hit.document(), similarity, Map.of());
                });
    }

    private List<SearchHit> best(
            QueryRun run, ParsedQuery query, boolean scores, UnaryOperator<SearchHit> scoring) {
        PriorityQueue<SearchHit> best = new PriorityQueue<>(BEST_FIRST.reversed());
        run.forEachHit(
                query,
                scores,
                hit -> {
                    best.add(scoring.apply(hit));
                    if (best.size() > window) {
                        best.remove();
                    } else {
                        run.budget().spend(HIT_BYTES);
                    }
                });
        return best.stream().sorted(BEST_FIRST).toList();
    }

    /** As in Redis, tags only select documents here, and add nothing to a score. */
    private static QueryNode withoutTagScores(QueryNode node) {
        return switch (node) {
            case QueryNode.TagNode tag -> new QueryNode.WeightNode(tag, 0);
            case QueryNode.PatternNode pattern
                    when pattern.fields().stream()
                            .anyMatch(field -> field.type() == FieldType.TAG) ->
                    new QueryNode.WeightNode(pattern, 0);
            case QueryNode.AndNode all ->
                    new QueryNode.AndNode(
                            withoutTagScores(all.children()), all.slop(), all.inOrder());
            case QueryNode.OrNode any -> new QueryNode.OrNode(withoutTagScores(any.children()));
            case QueryNode.OptionalNode optional ->
                    new QueryNode.OptionalNode(withoutTagScores(optional.child()));
            case QueryNode.WeightNode weighted ->
                    new QueryNode.WeightNode(withoutTagScores(weighted.child()), weighted.weight());
            default -> node;
        };
    }

    private static List<QueryNode> withoutTagScores(List<QueryNode> nodes) {
        return nodes.stream().map(node -> withoutTagScores(node)).toList();
    }

    private static ParsedQuery parse(QueryRun run, Bytes text) {
        ParsedQuery query = run.parse(text);
        if (query.nearest() != null) {
            throw new CommandException(
                    "Vector expressions are not allowed in FT.HYBRID SEARCH or FILTER");
        }
        return query;
    }

    private void readVectorOptions(Arguments arguments) {
        if (arguments.accept("KNN")) {
            Set<String> given =
                    readPairs(
                            arguments,
                            "KNN",
                            name -> {
                                switch (name) {
                                    case "K" -> k = nextInt(arguments, name, 1, Integer.MAX_VALUE);
                                    case "EF_RUNTIME", "SHARD_K_RATIO" ->
                                            attributes.put(name, nextWord(arguments));
                                    case "YIELD_SCORE_AS" -> vectorLabel = nextWord(arguments);
                                    default -> throw refusal("Unknown argument `%s` in KNN", name);
                                }
                            });
            require(given.contains("K"), "Missing required argument K");
        } else if (arguments.accept("RANGE")) {
            readPairs(
                    arguments,
                    "RANGE",
                    name -> {
                        switch (name) {
                            case "RADIUS" -> radius = nextWeight(arguments, name);
                            case "EPSILON" -> attributes.put(name, nextWord(arguments));
                            case "YIELD_SCORE_AS" -> vectorLabel = nextWord(arguments);
                            default -> throw refusal("Unknown argument `%s` in RANGE", name);
                        }
                    });
            require(radius != null, "Missing required argument RADIUS");
        }
        if (arguments.accept("FILTER")) {
            readFilter(arguments);
        }
        if (arguments.accept("YIELD_SCORE_AS")) {
            vectorLabel = nextWord(arguments);
        }
    }

    /** The query may come after a count of words, which takes in the options that follow it. */
    private void readFilter(Arguments arguments) {
        filter = arguments.nextBytes();
        if (!Double.isNaN(SearchArguments.number(filter))) {
            filter = arguments.nextBytes();
        }
        while (true) {
            if (arguments.accept("POLICY")) {
                attributes.put(
                        "HYBRID_POLICY",
                        arguments.accept("ADHOC") ? "ADHOC_BF" : nextWord(arguments));
            } else if (arguments.accept("BATCH_SIZE")) {
                attributes.put("BATCH_SIZE", nextWord(arguments));
            } else {
                return;
            }
        }
    }

    private void readFusion(Arguments arguments) {
        isLinear = arguments.accept("LINEAR");
        require(isLinear || arguments.accept("RRF"), "Unknown COMBINE method");
        Set<String> given =
                readPairs(
                        arguments,
                        "COMBINE",
                        name -> {
                            switch (name) {
                                case "WINDOW" -> window = nextInt(arguments, name, 1, MAX_WINDOW);
                                case "CONSTANT" -> constant = nextWeight(arguments, name);
                                case "ALPHA" -> alpha = nextWeight(arguments, name);
                                case "BETA" -> beta = nextWeight(arguments, name);
                                case "YIELD_SCORE_AS" -> fusedLabel = nextWord(arguments);
                                default -> throw refusal("Unknown argument `%s` in COMBINE", name);
                            }
                        });
        require(
                !given.contains(isLinear ? "CONSTANT" : "ALPHA"),
                "RRF takes CONSTANT, and LINEAR takes ALPHA and BETA");
        require(
                given.contains("ALPHA") == given.contains("BETA"),
                "Missing value for " + (given.contains("ALPHA") ? "BETA" : "ALPHA"));
        if (arguments.accept("YIELD_SCORE_AS")) {
            fusedLabel = nextWord(arguments);
        }
    }

    /**
     * Reads a count and then names, after each of which the reader takes a value. It returns the
     * names.
     */
    private static Set<String> readPairs(
            Arguments arguments, String option, Consumer<String> reader) {
        int words = nextCount(arguments, option);
        require(words % 2 == 0, "Invalid argument count");
        Set<String> names = new HashSet<>();
        for (int i = 0; i < words; i += 2) {
            String name = nextWord(arguments).toUpperCase(Locale.ROOT);
            reader.accept(name);
            require(names.add(name), "Duplicate " + name + " argument");
        }
        return names;
    }

    private static double nextWeight(Arguments arguments, String name) {
        double number = nextNumber(arguments, name);
        require(number >= 0 && Double.isFinite(number), "Invalid " + name + " value");
        return number;
    }

    private static void require(boolean isValid, String error) {
        if (!isValid) {
            throw new CommandException(error);
        }
    }
}
