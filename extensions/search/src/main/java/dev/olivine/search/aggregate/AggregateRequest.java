package dev.olivine.search.aggregate;

import static dev.olivine.search.schema.SearchArguments.nextCount;
import static dev.olivine.search.schema.SearchArguments.nextInt;
import static dev.olivine.search.schema.SearchArguments.nextWord;
import static dev.olivine.search.schema.SearchArguments.refusal;
import static dev.olivine.search.schema.SearchArguments.unsupported;

import dev.olivine.search.expression.DocumentFilter;
import dev.olivine.search.query.QueryOptions;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.CommandException;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The arguments that follow the query in FT.AGGREGATE, or the queries in FT.HYBRID. */
final class AggregateRequest {
    private static final int MAX_STEPS = 256;
    private static final int DEFAULT_CURSOR_COUNT = 1000;
    private static final int MAX_IDLE_MILLIS = 300_000;

    final QueryOptions options;
    final List<AggregateStep> steps = new ArrayList<>();

    /** The fields or paths that LOAD names, by their labels. */
    final Map<String, String> loads = new LinkedHashMap<>();

    boolean loadsAll;
    boolean addsScores;
    boolean withCursor;
    int cursorCount = DEFAULT_CURSOR_COUNT;
    int idleMillis = MAX_IDLE_MILLIS;

    /** The SORTBY or LIMIT since the last GROUPBY. */
    private @Nullable ArrangeStep arrangement;

    AggregateRequest(Arguments arguments, QueryOptions options, boolean isHybrid) {
        this.options = options;
        while (arguments.hasNext()) {
            if (!(isHybrid && acceptHybridOption(arguments)) && !options.accept(arguments)) {
                readOption(arguments);
            }
            if (steps.size() > MAX_STEPS) {
                throw CommandException.error(
                        "an aggregation can have at most " + MAX_STEPS + " steps");
            }
        }
    }

    /** Gives FT.HYBRID its defaults: ten rows, and without LOAD each one's key and score. */
    void addHybridDefaults(boolean showsScore) {
        arrangement();
        if (loads.isEmpty() && !loadsAll) {
            loads.put(DocumentFilter.KEY_PROPERTY, DocumentFilter.KEY_PROPERTY);
            if (showsScore) {
                loads.put(RowSource.SCORE_PROPERTY, RowSource.SCORE_PROPERTY);
            }
        }
    }

    private static boolean acceptHybridOption(Arguments arguments) {
        if (arguments.accept("DIALECT")) {
            throw new CommandException(
                    "DIALECT is not supported in FT.HYBRID or any of its subqueries");
        } else if (arguments.accept("WITHCURSOR")) {
            throw unsupported("WITHCURSOR in FT.HYBRID");
        }
        return arguments.accept("NOSORT"); // Any order will do, and so that of the scores does.
    }

    private void readOption(Arguments arguments) {
        String word = nextWord(arguments);
        String option = word.toUpperCase(Locale.ROOT);
        switch (option) {
            case "LOAD" -> readLoad(arguments);
            case "GROUPBY" -> {
                steps.add(new GroupByStep(arguments));
                arrangement = null;
            }
            case "SORTBY" -> arrangement().readSort(arguments);
            case "LIMIT" -> arrangement().readLimit(arguments);
            case "APPLY" -> {
                String text = nextWord(arguments);
                steps.add(
                        new ExpressionStep(
                                text, arguments.accept("AS") ? nextWord(arguments) : text));
            }
            case "FILTER" -> steps.add(new ExpressionStep(nextWord(arguments), null));
            case "ADDSCORES" -> addsScores = true;
            case "WITHCURSOR" -> readCursor(arguments);
            case "WITHCOUNT", "WITHOUTCOUNT" -> {} // The total is always exact.
            case "FORMAT" -> {
                if (!arguments.accept("STRING")) {
                    throw unsupported("a FORMAT other than STRING");
                }
            }
            case "RETURN", "SUMMARIZE", "HIGHLIGHT" ->
                    throw new CommandException(option + " is not supported on FT.AGGREGATE");
            case "WITHSCHEMA",
                    "WITHSCORES",
                    "WITHSORTKEYS",
                    "WITHPAYLOADS",
                    "NOCONTENT",
                    "EXPLAINSCORE" ->
                    throw unsupported(option + " in FT.AGGREGATE");
            default -> throw refusal("Unknown argument `%s`", word);
        }
    }

    private ArrangeStep arrangement() {
        if (arrangement == null) {
            arrangement = new ArrangeStep();
            steps.add(arrangement);
        }
        return arrangement;
    }

    private void readLoad(Arguments arguments) {
        if (steps.stream().anyMatch(GroupByStep.class::isInstance)) {
            throw new CommandException("LOAD cannot be applied after projectors or reducers");
        } else if (arguments.accept("*")) {
            loadsAll = true;
            return;
        }
        int words = nextCount(arguments, "LOAD");
        int end = arguments.position() + words;
        while (arguments.position() < end) {
            String name = RowLayout.withoutAt(nextWord(arguments));
            boolean hasLabel = arguments.position() < end && arguments.accept("AS");
            if (hasLabel && arguments.position() == end) {
                throw new CommandException("LOAD path AS name - must be accompanied with NAME");
            }
            loads.putIfAbsent(hasLabel ? nextWord(arguments) : name, name);
        }
    }

    private void readCursor(Arguments arguments) {
        withCursor = true;
        while (true) {
            if (arguments.accept("COUNT")) {
                cursorCount = nextInt(arguments, "COUNT", 1, Integer.MAX_VALUE);
            } else if (arguments.accept("MAXIDLE")) {
                idleMillis =
                        Math.min(
                                nextInt(arguments, "MAXIDLE", 1, Integer.MAX_VALUE),
                                MAX_IDLE_MILLIS);
            } else {
                return;
            }
        }
    }
}
