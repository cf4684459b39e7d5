package dev.olivine.search.query;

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
import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.FieldType;
import dev.olivine.search.schema.IndexCatalog.CatalogEntry;

import java.util.List;
import java.util.Locale;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;

/** Writes a parsed query as the indented text of FT.EXPLAIN. */
public final class QueryExplainer {
    private final StringBuilder text = new StringBuilder();
    private final WordExpander expander;
    private final long textFields;
    private final LongConsumer spend;
    private int depth;

    private QueryExplainer(CatalogEntry index, QueryOptions options, LongConsumer spend) {
        this.expander = new WordExpander(index, options);
        this.textFields =
                index.definition().fields().stream()
                        .filter(field -> field.type() == FieldType.TEXT)
                        .count();
        this.spend = spend;
    }

    /** Returns the text. {@code spend} is told the memory that each line takes. */
    public static String explain(
            ParsedQuery query, CatalogEntry index, QueryOptions options, LongConsumer spend) {
        QueryExplainer explainer = new QueryExplainer(index, options, spend);
        VectorClause nearest = query.nearest();
        if (nearest == null) {
            explainer.add(query.root());
        } else {
            explainer.block(
                    "VECTOR",
                    List.of(query.root()),
                    " => {K=" + query.k() + " nearest vectors " + describe(nearest) + "}");
        }
        return explainer.text.toString();
    }

    private static String describe(VectorClause clause) {
        return "in @"
                + clause.field().name()
                + (clause.distanceName() == null
                        ? ""
                        : ", yields distance as `" + clause.distanceName() + "`");
    }

    private void add(QueryNode node) {
        switch (node) {
            case AllNode all -> line("<WILDCARD>");
            case IgnoredNode ignored -> line("<empty>");
            case WordNode word -> addWord(word);
            case TagNode tag -> line("TAG:@" + tag.field().name() + " {" + tag.tag() + "}");
            case PatternNode terms ->
                    line(
                            scope(terms.fields())
                                    + terms.pattern().kind()
                                    + "{"
                                    + terms.pattern().text()
                                    + "}");
            case RangeNode range ->
                    line(
                            String.format(
                                    Locale.ROOT,
                                    "NUMERIC {%f <= @%s <= %f}",
                                    range.min(),
                                    range.field().name(),
                                    range.max()));
            case CircleNode circle ->
                    line(
                            String.format(
                                    Locale.ROOT,
                                    "GEO %s:{%f,%f --> %f m}",
                                    circle.field().name(),
                                    circle.center().longitude(),
                                    circle.center().latitude(),
                                    circle.meters()));
            case MissingNode missing -> line("ISMISSING{" + missing.field().name() + "}");
            case RadiusNode range ->
                    line(
                            "VECTOR {Vectors within "
                                    + range.radius()
                                    + " "
                                    + describe(range.clause())
                                    + "}");
            case AndNode all when all.slop() == 0 && all.inOrder() ->
                    block("EXACT", all.children(), "");
            case AndNode all ->
                    block(
                            "INTERSECT",
                            all.children(),
                            all.slop() == AndNode.ANY_SLOP && !all.inOrder()
                                    ? ""
                                    : " => { $slop: "
                                            + all.slop()
                                            + "; $inorder: "
                                            + all.inOrder()
                                            + "; }");
            case OrNode any -> block("UNION", any.children(), "");
            case NotNode not -> block("NOT", List.of(not.child()), "");
            case OptionalNode optional -> block("OPTIONAL", List.of(optional.child()), "");
            case WeightNode weighted ->
                    block(
                            "WEIGHT",
                            List.of(weighted.child()),
                            " => { $weight: " + weighted.weight() + "; }");
        }
    }

    private void addWord(WordNode word) {
        String scope = scope(word.fields());
        List<WordNode> expansions = expander.expansionsOf(word);
        if (expansions.isEmpty()) {
            line(scope + word.word());
            return;
        }
        line(scope + "UNION {");
        line("  " + scope + word.word());
        expansions.forEach(other -> line("  " + scope + other.word() + "(expanded)"));
        line("}");
    }

    private String scope(List<FieldDefinition> fields) {
        boolean isEveryText =
                fields.size() == textFields
                        && fields.stream().allMatch(field -> field.type() == FieldType.TEXT);
        return isEveryText
                ? ""
                : fields.stream()
                        .map(FieldDefinition::name)
                        .collect(Collectors.joining("|", "@", ":"));
    }

    private void block(String name, List<QueryNode> children, String suffix) {
        line(name + " {");
        depth++;
        children.forEach(this::add);
        depth--;
        line("}" + suffix);
    }

    private void line(String line) {
        spend.accept(8L * (depth + line.length()));
        text.append("  ".repeat(depth)).append(line).append('\n');
    }
}
