package dev.olivine.search.aggregate;

import dev.olivine.search.expression.DocumentFilter;
import dev.olivine.search.expression.RowValues;
import dev.olivine.search.match.QueryRun;
import dev.olivine.search.match.SearchHit;
import dev.olivine.search.schema.DocumentRule;
import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.FieldFlag;
import dev.olivine.search.schema.FieldType;
import dev.olivine.search.source.SourceDocument;
import dev.olivine.search.text.Utf8;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Makes a row of each of a query's matches.
 *
 * <p>A property comes from the index if that has it, so that numbers and SORTABLE fields take no
 * lock. For the rest, keys are read a few at a time, and the rows go on to the steps only once the
 * locks are released.
 */
final class RowSource {
    static final String SCORE_PROPERTY = "__score";
    private static final int KEYS_PER_LOAD = 256;
    private static final int MULTI_VALUE_DIALECT = 3;

    private record HitProperty(int slot, Function<SearchHit, @Nullable Object> value) {}

    private record KeyProperty(int slot, String path, boolean isNumeric) {}

    private final QueryRun run;
    private final AggregateRequest request;
    private final boolean hasScores;
    private final boolean isJson;
    private final RowLayout layout = new RowLayout(this::loadImplicitly);
    private final List<HitProperty> fromHit = new ArrayList<>();
    private final List<KeyProperty> fromKey = new ArrayList<>();
    private final List<SearchHit> pending = new ArrayList<>();

    /** Takes the names of the numbers that hits have besides their scores. */
    RowSource(QueryRun run, AggregateRequest request, List<String> hitNames, boolean hasScores) {
        this.run = run;
        this.request = request;
        this.hasScores = hasScores;
        isJson = run.definition().rule().keyType() == DocumentRule.KeyType.JSON;
        if (request.addsScores) {
            addFromHit(SCORE_PROPERTY, SearchHit::score);
        }
        hitNames.forEach(name -> addFromHit(name, hit -> hit.distances().get(name)));
        request.loads.forEach(
                (label, name) -> {
                    if (!layout.has(label)) {
                        load(label, name);
                    }
                });
    }

    RowLayout layout() {
        return layout;
    }

    /**
     * Gives a row for each hit.
     *
     * @param limit the first step if that is SORTBY or LIMIT, whose dropped rows need not be made
     */
    void forEach(
            Consumer<Consumer<SearchHit>> hits,
            @Nullable ArrangeStep limit,
            Consumer<AggregateRow> next) {
        Consumer<SearchHit> visitor =
                hit -> {
                    if (limit != null && limit.dropsUnseen(pending.size())) {
                        return;
                    } else if (fromKey.isEmpty() && !request.loadsAll) {
                        next.accept(rowOf(hit));
                        return;
                    }
                    pending.add(hit);
                    if (pending.size() == KEYS_PER_LOAD) {
                        loadPending(next);
                    }
                };
        hits.accept(visitor);
        loadPending(next);
    }

    private boolean loadImplicitly(String name) {
        FieldDefinition field = run.definition().field(name);
        if (field == null
                && !request.loadsAll
                && !name.equals(DocumentFilter.KEY_PROPERTY)
                && !isScore(name)) {
            return false;
        } else if (field != null && field.type() == FieldType.NUMERIC) {
            addFromHit(
                    name,
                    hit -> {
                        double[] numbers = hit.document().numbers(field);
                        return numbers == null || numbers.length == 0 ? null : numbers[0];
                    });
        } else if (field != null
                && field.has(FieldFlag.SORTABLE)
                && !request.loadsAll
                && (field.type() == FieldType.TEXT || field.type() == FieldType.TAG)) {
            addFromHit(
                    name,
                    hit -> {
                        String text = hit.document().sortText(field);
                        run.budget().spend(text == null ? 0 : text.length());
                        return text == null ? null : Utf8.bytes(text);
                    });
        } else {
            load(name, name);
        }
        return true;
    }

    private void load(String label, String name) {
        FieldDefinition field = run.definition().field(name);
        if (name.equals(DocumentFilter.KEY_PROPERTY)) {
            addFromHit(label, hit -> hit.document().key());
        } else if (isScore(name)) {
            addFromHit(label, SearchHit::score);
        } else {
            fromKey.add(
                    new KeyProperty(
                            layout.add(label),
                            run.definition().pathOf(name),
                            field != null && field.type() == FieldType.NUMERIC));
        }
    }

    private boolean isScore(String name) {
        return hasScores && name.equals(SCORE_PROPERTY);
    }

    private void addFromHit(String label, Function<SearchHit, @Nullable Object> value) {
        fromHit.add(new HitProperty(layout.add(label), value));
    }

    private AggregateRow rowOf(SearchHit hit) {
        AggregateRow row = new AggregateRow(layout, run.budget());
        for (HitProperty property : fromHit) {
            row.set(property.slot(), property.value().apply(hit));
        }
        return row;
    }

    private void loadPending(Consumer<AggregateRow> next) {
        List<AggregateRow> rows = new ArrayList<>(pending.size());
        run.load(pending, (hit, source) -> rows.add(rowOf(hit, source)));
        pending.clear();
        rows.forEach(next);
    }

    private AggregateRow rowOf(SearchHit hit, SourceDocument source) {
        AggregateRow row = rowOf(hit);
        int dialect = request.options.dialect();
        for (KeyProperty property : fromKey) {
            Object value = RowValues.read(source, property.path(), property.isNumeric());
            Bytes shown =
                    isJson && dialect >= MULTI_VALUE_DIALECT
                            ? source.display(property.path(), dialect)
                            : null;
            row.set(
                    property.slot(),
                    shown == null
                            ? value
                            : new AggregateRow.ShownValue(
                                    Objects.requireNonNullElse(value, RowValues.NULL), shown));
        }
        if (request.loadsAll) {
            row.wholeDocument = source.displayAll(dialect);
        }
        return row;
    }
}
