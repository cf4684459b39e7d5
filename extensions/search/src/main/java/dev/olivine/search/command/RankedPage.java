package dev.olivine.search.command;

import dev.olivine.search.match.QueryRun;
import dev.olivine.search.match.SearchHit;
import dev.olivine.search.query.ParsedQuery;
import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.FieldFlag;
import dev.olivine.search.schema.FieldType;
import dev.olivine.search.schema.SearchArguments;
import dev.olivine.search.text.Utf8;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;

/** Runs a query, counts its matches, and keeps those that LIMIT asks for, in order. */
final class RankedPage {
    private static final int HIT_BYTES = 96;
    private static final int KEYS_PER_LOAD = 256;

    /**
     * A hit with what it is sorted by: a {@code Double}, a {@code String}, or null if it has none.
     */
    record RankedHit(SearchHit hit, @Nullable Object sortKey) {}

    private final QueryRun run;
    private final SearchRequest request;

    /** The distance that orders the hits, or null. */
    private final @Nullable String distanceName;

    /** The field that orders them, or null. With neither, their scores do. */
    private final @Nullable FieldDefinition sortField;

    /** The worst of the best so far is on top. */
    private final PriorityQueue<RankedHit> best =
            new PriorityQueue<>((first, second) -> compare(second, first));

    /** The hits whose sort keys must be read from their keys. */
    private final List<SearchHit> unloaded = new ArrayList<>();

    private long total;

    RankedPage(QueryRun run, SearchRequest request, ParsedQuery query) {
        this.run = run;
        this.request = request;
        String sortBy =
                request.sortBy == null && query.nearest() != null
                        ? query.nearest().distanceName()
                        : nameOf(request.sortBy);
        distanceName = sortBy != null && query.distanceNames().contains(sortBy) ? sortBy : null;
        sortField = sortBy == null ? null : run.definition().field(sortBy);
        if (sortBy != null
                && distanceName == null
                && (sortField == null || sortField.type() == FieldType.VECTOR)) {
            throw SearchArguments.refusal("Property `%s` not loaded nor in schema", sortBy);
        }
        run.forEachHit(
                query, request.count > 0 && (sortBy == null || request.withScores), this::add);
        loadSortKeys();
    }

    long total() {
        return total;
    }

    @Nullable FieldDefinition sortField() {
        return sortField;
    }

    /** Returns the page's hits. It can be called once. */
    List<RankedHit> takeHits() {
        List<RankedHit> page = new ArrayList<>();
        while (best.size() > request.offset) {
            run.budget().step(1);
            page.add(best.remove());
        }
        return page.reversed();
    }

    /** SORTBY may use a label that RETURN gives. */
    private @Nullable String nameOf(@Nullable String label) {
        if (label == null || request.returned == null || run.definition().field(label) != null) {
            return label;
        }
        return request.returned.stream()
                .filter(field -> field.label().equals(label))
                .map(SearchRequest.ReturnedField::name)
                .findFirst()
                .orElse(label);
    }

    private void add(SearchHit hit) {
        total++;
        if (request.count == 0) {
            return;
        } else if (sortField == null) {
            offer(hit, distanceName == null ? null : hit.distances().get(distanceName));
        } else if (sortField.type() == FieldType.NUMERIC || sortField.type() == FieldType.GEO) {
            double[] numbers = hit.document().numbers(sortField);
            offer(hit, numbers == null ? null : numbers[0]);
        } else if (sortField.has(FieldFlag.SORTABLE)) {
            offer(hit, hit.document().sortText(sortField));
        } else {
            unloaded.add(hit);
            if (unloaded.size() == KEYS_PER_LOAD) {
                loadSortKeys();
            }
        }
    }

    private void loadSortKeys() {
        run.load(
                unloaded,
                (hit, source) -> {
                    FieldDefinition field = Objects.requireNonNull(sortField);
                    Object value = source.values(field.path());
                    while (value instanceof List<?> values && !values.isEmpty()) {
                        value = values.getFirst();
                    }
                    offer(
                            hit,
                            value instanceof List
                                    ? null
                                    : field.sortKey(
                                            value instanceof Bytes text
                                                    ? Utf8.text(text)
                                                    : value.toString()));
                });
        unloaded.clear();
    }

    private void offer(SearchHit hit, @Nullable Object sortKey) {
        RankedHit ranked = new RankedHit(hit, sortKey);
        if (best.size() < request.offset + request.count) {
            run.budget().spend(HIT_BYTES + (sortKey instanceof String text ? text.length() : 0));
            best.add(ranked);
        } else if (compare(ranked, best.element()) < 0) {
            best.remove();
            best.add(ranked);
        }
    }

    /** Puts the better hit first. One with no sort key comes last in either direction. */
    private int compare(RankedHit first, RankedHit second) {
        Object firstKey = first.sortKey();
        Object secondKey = second.sortKey();
        int order;
        if (sortField == null && distanceName == null) {
            order = Double.compare(second.hit().score(), first.hit().score());
        } else if (firstKey instanceof Double one && secondKey instanceof Double other) {
            order = one.compareTo(other);
        } else if (firstKey instanceof String one && secondKey instanceof String other) {
            order = one.compareTo(other);
        } else if (firstKey != null || secondKey != null) {
            return firstKey == null ? 1 : -1;
        } else {
            order = 0;
        }
        order = order != 0 ? order : Integer.compare(first.hit().id(), second.hit().id());
        return request.descending ? -order : order;
    }
}
