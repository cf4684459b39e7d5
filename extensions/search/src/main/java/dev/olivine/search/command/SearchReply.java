package dev.olivine.search.command;

import dev.olivine.protocol.Doubles;
import dev.olivine.search.command.RankedPage.RankedHit;
import dev.olivine.search.command.SearchRequest.ReturnedField;
import dev.olivine.search.match.QueryRun;
import dev.olivine.search.match.SearchHit;
import dev.olivine.search.schema.DocumentRule;
import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.FieldType;
import dev.olivine.search.source.SourceDocument;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Loads the fields of a page's hits, and writes the reply of FT.SEARCH. */
final class SearchReply {
    private static final int FIELD_BYTES = 128;

    /** Redis gives a distance with so many digits. */
    private static final MathContext DISTANCE_DIGITS = new MathContext(12);

    private final QueryRun run;
    private final SearchRequest request;
    private final RankedPage page;
    private final List<RankedHit> hits;

    /** By a hit's id. A key that has gone since the query matched it is not here. */
    private final Map<Integer, Map<Bytes, Bytes>> fields = new HashMap<>();

    private final long total;

    SearchReply(QueryRun run, SearchRequest request, RankedPage page) {
        this.run = run;
        this.request = request;
        this.page = page;
        List<RankedHit> ranked = page.takeHits();
        run.load(
                ranked.stream().map(RankedHit::hit).toList(),
                (hit, source) ->
                        fields.put(hit.id(), request.hasContent ? load(hit, source) : Map.of()));
        hits = ranked.stream().filter(each -> fields.containsKey(each.hit().id())).toList();
        total = page.total() - (ranked.size() - hits.size());
        if (request.hasContent && request.highlighter.isWanted()) {
            fields.values().forEach(this::highlight);
        }
    }

    void write(Reply reply) {
        if (reply.version() == 2) {
            reply.array(1 + hits.size() * partsOfHit());
            reply.integer(total);
            hits.forEach(hit -> writeHit(hit, reply, label -> {}));
            return;
        }
        reply.map(5);
        reply.status("attributes");
        reply.array(0);
        reply.status("format");
        reply.status("STRING");
        reply.status("results");
        reply.array(hits.size());
        for (RankedHit hit : hits) {
            reply.map(partsOfHit() + 1);
            writeHit(hit, reply, reply::status);
            reply.status("values");
            reply.array(0);
        }
        reply.status("total_results");
        reply.integer(total);
        reply.status("warning");
        QueryCommands.writeAll(reply, run.warnings());
    }

    private static Bytes distanceText(double distance) {
        return Bytes.of(
                Doubles.toShortestBytes(
                        Double.isFinite(distance)
                                ? new BigDecimal(distance).round(DISTANCE_DIGITS).doubleValue()
                                : distance));
    }

    private Map<Bytes, Bytes> load(SearchHit hit, SourceDocument source) {
        Map<Bytes, Bytes> loaded = new LinkedHashMap<>();
        if (request.returned != null) {
            request.returned.forEach(field -> load(hit, source, field, loaded));
            return loaded;
        }
        hit.distances()
                .keySet()
                .forEach(name -> load(hit, source, new ReturnedField(name, name), loaded));
        FieldDefinition sortField = page.sortField();
        if (sortField != null) {
            load(hit, source, new ReturnedField(sortField.name(), sortField.name()), loaded);
        }
        source.displayAll(request.options.dialect())
                .forEach((name, value) -> keep(name, value, loaded));
        // As in Redis, these fields describe the document and are not part of it.
        DocumentRule rule = run.definition().rule();
        Stream.of(rule.payloadField(), rule.scoreField(), rule.languageField())
                .filter(Objects::nonNull)
                .forEach(name -> loaded.remove(Utf8.bytes(name)));
        return loaded;
    }

    private void load(
            SearchHit hit, SourceDocument source, ReturnedField field, Map<Bytes, Bytes> loaded) {
        Double distance = hit.distances().get(field.name());
        Bytes value =
                distance != null
                        ? distanceText(distance)
                        : source.display(
                                run.definition().pathOf(field.name()), request.options.dialect());
        if (value != null) {
            keep(Utf8.bytes(field.label()), value, loaded);
        }
    }

    private void keep(Bytes name, Bytes value, Map<Bytes, Bytes> loaded) {
        run.budget().spend(FIELD_BYTES + name.length());
        loaded.putIfAbsent(name, value);
    }

    private void highlight(Map<Bytes, Bytes> loaded) {
        List<ReturnedField> shown =
                request.returned != null
                        ? request.returned
                        : run.definition().fields().stream()
                                .map(field -> new ReturnedField(field.name(), field.path()))
                                .toList();
        for (ReturnedField each : shown.stream().distinct().toList()) {
            FieldDefinition field = run.definition().field(each.name());
            if (field != null && field.type() == FieldType.TEXT) {
                loaded.computeIfPresent(
                        Utf8.bytes(each.label()),
                        (label, value) -> request.highlighter.apply(value, field, run));
            }
        }
    }

    private int partsOfHit() {
        return 1
                + (request.withScores ? 1 : 0)
                + (request.withPayloads ? 1 : 0)
                + (request.withSortKeys ? 1 : 0)
                + (request.hasContent ? 1 : 0);
    }

    /** Writes each part of a hit after its label, which RESP2 does not show. */
    private void writeHit(RankedHit ranked, Reply reply, Consumer<String> label) {
        SearchHit hit = ranked.hit();
        label.accept("id");
        reply.bulk(hit.document().key());
        if (request.withScores) {
            label.accept("score");
            reply.score(hit.score());
        }
        if (request.withPayloads) {
            label.accept("payload");
            reply.bulkOrNil(hit.document().payload());
        }
        if (request.withSortKeys) {
            label.accept("sortkey");
            reply.bulkOrNil(
                    switch (ranked.sortKey()) {
                        case Double number ->
                                Bytes.of("#" + Bytes.of(Doubles.toShortestBytes(number)));
                        case String text -> Utf8.bytes("$" + text);
                        case null, default -> null;
                    });
        }
        if (request.hasContent) {
            label.accept("extra_attributes");
            Map<Bytes, Bytes> loaded = Objects.requireNonNull(fields.get(hit.id()));
            reply.map(loaded.size());
            loaded.forEach(
                    (name, value) -> {
                        reply.bulk(name);
                        reply.bulk(value);
                    });
        }
    }
}
