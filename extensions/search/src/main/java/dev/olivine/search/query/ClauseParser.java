package dev.olivine.search.query;

import dev.olivine.search.query.QueryNode.AndNode;
import dev.olivine.search.query.QueryNode.CircleNode;
import dev.olivine.search.query.QueryNode.MissingNode;
import dev.olivine.search.query.QueryNode.OptionalNode;
import dev.olivine.search.query.QueryNode.OrNode;
import dev.olivine.search.query.QueryNode.RadiusNode;
import dev.olivine.search.query.QueryNode.RangeNode;
import dev.olivine.search.query.QueryNode.WeightNode;
import dev.olivine.search.schema.Coordinates;
import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.FieldFlag;
import dev.olivine.search.schema.FieldType;
import dev.olivine.search.schema.IndexDefinition;
import dev.olivine.search.schema.SearchArguments;
import dev.olivine.search.text.Tokenizer;
import dev.olivine.server.dispatch.api.CommandException;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Parses a query's clauses on numbers, places, missing values and vectors. */
public final class ClauseParser {
    private static final Map<String, Double> METERS_BY_UNIT =
            Map.of("m", 1.0, "km", 1000.0, "mi", 1609.34, "ft", 0.3048);

    private final QueryScanner scanner;
    private final IndexDefinition index;

    ClauseParser(QueryScanner scanner, IndexDefinition index) {
        this.scanner = scanner;
        this.index = index;
    }

    /** Returns the clause for the places within a distance of a point. */
    public static QueryNode circle(
            FieldDefinition field, Coordinates center, double radius, String unit) {
        Double meters = METERS_BY_UNIT.get(unit.toLowerCase(Locale.ROOT));
        if (meters == null) {
            throw new CommandException("Invalid GeoFilter unit");
        } else if (!center.isValid()) {
            throw new CommandException("Invalid GeoFilter lat/lon");
        } else if (radius <= 0) {
            throw new CommandException("Invalid GeoFilter radius");
        }
        return new CircleNode(field, center, radius * meters);
    }

    /** Returns the clause for a range, each of whose ends may be left out of it. */
    public static QueryNode range(
            FieldDefinition field,
            double min,
            boolean excludesMin,
            double max,
            boolean excludesMax) {
        if ((excludesMin && min == Double.POSITIVE_INFINITY)
                || (excludesMax && max == Double.NEGATIVE_INFINITY)) {
            return nothing();
        }
        return new RangeNode(
                field,
                excludesMin ? Math.nextUp(min) : min,
                excludesMax ? Math.nextDown(max) : max);
    }

    /** Returns a field of a type. If there is none it throws, but in dialect 1 returns null. */
    @Nullable FieldDefinition field(String name, FieldType type) {
        FieldDefinition field = index.field(name);
        return scanner.isFirstDialect() && (field == null || field.type() != type)
                ? null
                : require(name, type);
    }

    /** Reads what follows the opening bracket after a field's name. */
    QueryNode bracketed(String name) {
        QueryNode node;
        FieldDefinition field = index.field(name);
        if (field != null && field.type() == FieldType.GEO) {
            Coordinates center = new Coordinates(scanner.number(), scanner.number());
            node = circle(field, center, scanner.number(), scanner.value());
        } else if (!scanner.isFirstDialect() && scanner.accept("VECTOR_RANGE")) {
            double radius = scanner.number();
            if (radius < 0) {
                throw new CommandException(
                        "Error parsing vector similarity query: negative radius");
            }
            node =
                    new RadiusNode(
                            new VectorClause(
                                    require(name, FieldType.VECTOR), scanner.parameter(), null),
                            radius);
        } else {
            node = range(field(name, FieldType.NUMERIC));
        }
        scanner.expect("]");
        return node;
    }

    /** Reads an operator such as {@code >=}, and its number. */
    QueryNode comparison(String name) {
        FieldDefinition field = require(name, FieldType.NUMERIC);
        if (scanner.accept("==")) {
            double value = scanner.number();
            return new RangeNode(field, value, value);
        } else if (scanner.accept("!=")) {
            double value = scanner.number();
            return new OrNode(List.of(below(field, true, value), above(field, true, value)));
        } else if (scanner.accept("<")) {
            return below(field, !scanner.acceptAdjacent('='), scanner.number());
        }
        scanner.expect(">");
        return above(field, !scanner.acceptAdjacent('='), scanner.number());
    }

    /** Reads what follows {@code ismissing(}. */
    QueryNode missing() {
        scanner.expect("@");
        FieldDefinition field = require(scanner.name());
        scanner.expect(")");
        if (!field.has(FieldFlag.INDEXMISSING)) {
            throw SearchArguments.refusal(
                    "'ismissing' requires field '%s' to be defined with 'INDEXMISSING'",
                    field.name());
        }
        return new MissingNode(field);
    }

    /** Reads the attributes that follow an opening brace, and gives their names in lower case. */
    Map<String, String> attributes() {
        Map<String, String> attributes = new LinkedHashMap<>();
        while (!scanner.accept("}")) {
            scanner.expect("$");
            String name = Tokenizer.fold(scanner.plainWord());
            scanner.expect(":");
            attributes.put(name, scanner.value());
            if (!scanner.isAt("}")) {
                scanner.expect(";");
            }
        }
        return attributes;
    }

    /** Reads the KNN clause that may end a query. */
    ParsedQuery finish(QueryNode root) {
        List<String> distanceNames = new ArrayList<>();
        addDistanceNames(root, distanceNames);
        if (scanner.isFirstDialect() || !scanner.accept("=>", "[")) {
            return new ParsedQuery(root, null, 0, distanceNames);
        }
        scanner.expect("KNN");
        double k = scanner.number();
        if (k < 0 || k != Math.rint(k)) {
            throw scanner.error("Syntax error: Expected a count");
        }
        scanner.expect("@");
        FieldDefinition field = require(scanner.name(), FieldType.VECTOR);
        VectorClause clause =
                new VectorClause(field, scanner.parameter(), "__" + field.name() + "_score");
        while (!scanner.accept("]")) {
            clause = clause.with(scanner.name(), scanner.value());
        }
        if (scanner.accept("=>", "{")) {
            for (Map.Entry<String, String> attribute : attributes().entrySet()) {
                clause = clause.with(attribute.getKey(), attribute.getValue());
            }
        }
        addDistanceName(clause, distanceNames);
        return new ParsedQuery(root, clause, (int) k, distanceNames);
    }

    private static QueryNode nothing() {
        return new OrNode(List.of());
    }

    private static QueryNode below(FieldDefinition field, boolean excludes, double max) {
        return range(field, Double.NEGATIVE_INFINITY, false, max, excludes);
    }

    private static QueryNode above(FieldDefinition field, boolean excludes, double min) {
        return range(field, min, excludes, Double.POSITIVE_INFINITY, false);
    }

    private QueryNode range(@Nullable FieldDefinition field) {
        boolean excludesMin = scanner.accept("(");
        double min = scanner.number();
        boolean isSingle = !excludesMin && !scanner.isFirstDialect() && scanner.isAt("]");
        scanner.accept(",");
        boolean excludesMax = scanner.accept("(");
        double max = isSingle ? min : scanner.number();
        return field == null ? nothing() : range(field, min, excludesMin, max, excludesMax);
    }

    private void addDistanceNames(QueryNode node, List<String> names) {
        switch (node) {
            case RadiusNode range -> addDistanceName(range.clause(), names);
            case AndNode all -> all.children().forEach(child -> addDistanceNames(child, names));
            case OrNode any -> any.children().forEach(child -> addDistanceNames(child, names));
            case OptionalNode optional -> addDistanceNames(optional.child(), names);
            case WeightNode weighted -> addDistanceNames(weighted.child(), names);
            default -> {}
        }
    }

    private void addDistanceName(VectorClause clause, List<String> names) {
        String name = clause.distanceName();
        if (name == null) {
            return;
        } else if (index.field(name) != null) {
            throw SearchArguments.refusal("Property `%s` already exists in schema", name);
        } else if (names.contains(name)) {
            throw SearchArguments.refusal("Property `%s` specified more than once", name);
        }
        names.add(name);
    }

    private FieldDefinition require(String name, FieldType type) {
        FieldDefinition field = require(name);
        if (field.type() != type) {
            throw scanner.error("Syntax error: Expected a " + type + " field", name);
        }
        return field;
    }

    private FieldDefinition require(String name) {
        FieldDefinition field = index.field(name);
        if (field == null) {
            throw scanner.error("Unknown field", name);
        }
        return field;
    }
}
