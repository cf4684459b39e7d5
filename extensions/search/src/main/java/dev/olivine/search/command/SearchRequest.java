package dev.olivine.search.command;

import static dev.olivine.search.schema.SearchArguments.badArgument;
import static dev.olivine.search.schema.SearchArguments.nextCount;
import static dev.olivine.search.schema.SearchArguments.nextInt;
import static dev.olivine.search.schema.SearchArguments.nextNumber;
import static dev.olivine.search.schema.SearchArguments.nextWord;
import static dev.olivine.search.schema.SearchArguments.number;
import static dev.olivine.search.schema.SearchArguments.refusal;
import static dev.olivine.search.schema.SearchArguments.unsupported;

import dev.olivine.search.match.QueryRun;
import dev.olivine.search.query.ClauseParser;
import dev.olivine.search.query.ParsedQuery;
import dev.olivine.search.query.QueryNode;
import dev.olivine.search.query.QueryOptions;
import dev.olivine.search.query.SearchSetting;
import dev.olivine.search.query.SearchSettings;
import dev.olivine.search.schema.Coordinates;
import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.FieldType;
import dev.olivine.search.schema.IndexDefinition;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** The arguments of FT.SEARCH, from the query on. */
final class SearchRequest {
    /** A field that RETURN names, and what the reply calls it. */
    record ReturnedField(String name, String label) {}

    private static final int MAX_RETURNED_FIELDS = 4096;

    final QueryOptions options;
    final Highlighter highlighter = new Highlighter();
    boolean hasContent = true;
    boolean withScores;
    boolean withPayloads;
    boolean withSortKeys;
    int offset;
    int count = 10;
    boolean descending;
    @Nullable String sortBy;

    /** Null for every field. */
    @Nullable List<ReturnedField> returned;

    private final Bytes query;

    /** The options FILTER and GEOFILTER, which wait for the index's schema. */
    private final List<Function<IndexDefinition, QueryNode>> filters = new ArrayList<>();

    SearchRequest(Arguments arguments, SearchSettings settings) {
        options = new QueryOptions(settings);
        query = arguments.nextBytes();
        while (arguments.hasNext()) {
            if (!options.accept(arguments) && !highlighter.accept(arguments)) {
                readOption(arguments, settings);
            }
        }
    }

    ParsedQuery parseQuery(QueryRun run) {
        highlighter.check(run.definition());
        return run.parse(query)
                .and(filters.stream().map(filter -> filter.apply(run.definition())).toList());
    }

    private void readOption(Arguments arguments, SearchSettings settings) {
        String option = nextWord(arguments);
        switch (option.toUpperCase(Locale.ROOT)) {
            case "NOCONTENT" -> hasContent = false;
            case "WITHSCORES" -> withScores = true;
            case "WITHPAYLOADS" -> withPayloads = true;
            case "WITHSORTKEYS" -> withSortKeys = true;
            case "WITHCOUNT", "WITHOUTCOUNT" -> {} // The total is always exact.
            case "RETURN" -> readReturn(arguments);
            case "SORTBY" -> {
                sortBy = withoutAt(nextWord(arguments));
                descending = !arguments.accept("ASC") && arguments.accept("DESC");
            }
            case "LIMIT" -> {
                offset = nextInt(arguments, "LIMIT", 0, Integer.MAX_VALUE);
                count = nextInt(arguments, "LIMIT", 0, Integer.MAX_VALUE);
                int most = settings.get(SearchSetting.MAXSEARCHRESULTS);
                if (count > most || offset > most) {
                    throw new CommandException("LIMIT exceeds maximum of " + most);
                }
                count = Math.min(count, most - offset);
            }
            case "FILTER" -> readFilter(arguments);
            case "GEOFILTER" -> readGeoFilter(arguments);
            case "EXPLAINSCORE", "FORMAT" -> throw unsupported(option.toUpperCase(Locale.ROOT));
            default -> throw refusal("Unknown argument `%s`", option);
        }
    }

    private void readReturn(Arguments arguments) {
        int words = nextCount(arguments, "RETURN");
        int end = arguments.position() + words;
        returned = new ArrayList<>();
        while (arguments.position() < end) {
            String name = withoutAt(nextWord(arguments));
            boolean hasLabel = arguments.position() + 1 < end && arguments.accept("AS");
            returned.add(new ReturnedField(name, hasLabel ? nextWord(arguments) : name));
            if (returned.size() > MAX_RETURNED_FIELDS) {
                throw badArgument(
                        "RETURN", "it can name at most " + MAX_RETURNED_FIELDS + " fields");
            }
        }
        hasContent &= words > 0;
    }

    private void readFilter(Arguments arguments) {
        String name = nextWord(arguments);
        String min = nextWord(arguments);
        String max = nextWord(arguments);
        filters.add(
                index ->
                        ClauseParser.range(
                                field(index, name, FieldType.NUMERIC),
                                bound(min),
                                min.startsWith("("),
                                bound(max),
                                max.startsWith("(")));
    }

    private void readGeoFilter(Arguments arguments) {
        String name = nextWord(arguments);
        Coordinates center =
                new Coordinates(
                        nextNumber(arguments, "GEOFILTER"), nextNumber(arguments, "GEOFILTER"));
        double radius = nextNumber(arguments, "GEOFILTER");
        String unit = nextWord(arguments);
        filters.add(
                index ->
                        ClauseParser.circle(
                                field(index, name, FieldType.GEO), center, radius, unit));
    }

    private static double bound(String text) {
        double bound = number(Utf8.bytes(text.startsWith("(") ? text.substring(1) : text));
        if (Double.isNaN(bound)) {
            throw refusal("Bad range: %s", text);
        }
        return bound;
    }

    private static FieldDefinition field(IndexDefinition index, String name, FieldType type) {
        FieldDefinition field = index.field(name);
        if (field == null || field.type() != type) {
            throw refusal("Unknown " + type + " field `%s`", name);
        }
        return field;
    }

    private static String withoutAt(String name) {
        return name.startsWith("@") ? name.substring(1) : name;
    }
}
