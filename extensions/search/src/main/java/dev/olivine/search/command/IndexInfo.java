package dev.olivine.search.command;

import dev.olivine.search.index.IndexView;
import dev.olivine.search.index.SearchIndex;
import dev.olivine.search.index.SearchIndex.IndexingFailures;
import dev.olivine.search.index.TermIndex;
import dev.olivine.search.match.QueryRun;
import dev.olivine.search.schema.DocumentRule;
import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.FieldFlag;
import dev.olivine.search.schema.FieldType;
import dev.olivine.search.schema.IndexDefinition;
import dev.olivine.search.schema.IndexFlag;
import dev.olivine.search.text.TextLanguage;
import dev.olivine.search.text.Utf8;
import dev.olivine.search.vector.VectorAlgorithm;
import dev.olivine.search.vector.VectorSpec;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes the reply of FT.INFO, with those of Redis's fields that mean something here. */
final class IndexInfo {
    private static final double MEGABYTE = 1 << 20;

    /** A field's attributes, which RESP2 shows in one list with its flags. */
    private record FieldDescription(Map<String, Object> attributes, List<String> flags) {}

    private IndexInfo() {}

    static void write(QueryRun run, Reply reply) {
        IndexView view = run.viewWithoutWaiting();
        IndexDefinition definition = run.definition();
        SearchIndex index = run.index();
        Map<String, Object> info = new LinkedHashMap<>();
        info.put("index_name", definition.name());
        info.put(
                "index_options",
                definition.flags().stream()
                        .filter(flag -> flag != IndexFlag.SKIPINITIALSCAN)
                        .map(IndexFlag::name)
                        .toList());
        info.put("index_definition", describe(definition.rule()));
        info.put("attributes", definition.fields().stream().map(IndexInfo::describe).toList());
        info.put("num_docs", view.size());
        info.put("max_doc_id", view.idLimit());
        addSizes(info, index, view);
        info.put("hash_indexing_failures", index.failures().count());
        info.put("indexing", index.isBuilding() ? 1 : 0);
        info.put("percent_indexed", index.progress());
        if (definition.customStopWords() != null) {
            info.put("stopwords_list", List.copyOf(definition.stopWords()));
        }
        info.put("Index Errors", describeErrors(index));
        write(info, reply);
    }

    private static void addSizes(Map<String, Object> info, SearchIndex index, IndexView view) {
        long terms = 0;
        long records = 0;
        long positions = 0;
        long termBytes = 0;
        for (FieldDefinition field : index.definition().fields()) {
            TermIndex held = view.terms(field);
            terms += field.type() == FieldType.TEXT ? held.size() : 0;
            records += held.records();
            positions += held.positions();
            termBytes += held.heapBytes();
        }
        info.put("num_terms", terms);
        info.put("num_records", records);
        info.put("inverted_sz_mb", termBytes / MEGABYTE);
        info.put("vector_index_sz_mb", index.vectors().heapBytes() / MEGABYTE);
        info.put("offset_vectors_sz_mb", positions * Integer.BYTES / MEGABYTE);
        info.put("doc_table_size_mb", view.documentBytes() / MEGABYTE);
        info.put("key_table_size_mb", index.keyBytes() / MEGABYTE);
        info.put("total_index_memory_sz_mb", index.heapBytes() / MEGABYTE);
        info.put("records_per_doc_avg", ratio(records, view.idLimit()));
        info.put("bytes_per_record_avg", ratio(termBytes, records));
        info.put("offsets_per_term_avg", ratio(positions, records));
        info.put("offset_bits_per_record_avg", ratio(positions * Integer.SIZE, positions));
    }

    private static double ratio(long total, long count) {
        return count == 0 ? 0 : (double) total / count;
    }

    private static Map<String, Object> describe(DocumentRule rule) {
        Map<String, Object> info = new LinkedHashMap<>();
        info.put("key_type", rule.keyType().name());
        info.put("prefixes", rule.prefixes());
        putUnlessNull(info, "filter", rule.filter());
        putUnlessNull(
                info,
                "default_language",
                rule.language() == TextLanguage.ENGLISH ? null : rule.language().label());
        putUnlessNull(info, "language_field", rule.languageField());
        info.put("default_score", rule.score());
        putUnlessNull(info, "score_field", rule.scoreField());
        putUnlessNull(info, "payload_field", rule.payloadField());
        return info;
    }

    private static FieldDescription describe(FieldDefinition field) {
        Map<String, Object> info = new LinkedHashMap<>();
        info.put("identifier", field.path());
        info.put("attribute", field.name());
        info.put("type", field.type().name());
        if (field.type() == FieldType.TEXT) {
            info.put("WEIGHT", field.weight());
        } else if (field.type() == FieldType.TAG) {
            info.put(
                    "SEPARATOR",
                    field.separator() == FieldDefinition.NO_SEPARATOR
                            ? ""
                            : String.valueOf(field.separator()));
        } else if (field.type() == FieldType.VECTOR) {
            VectorSpec spec = field.vectorSpec();
            info.put("algorithm", spec.algorithm().name());
            info.put("data_type", spec.type().name());
            info.put("dim", spec.dimension());
            info.put("distance_metric", spec.metric().name());
            if (spec.algorithm() == VectorAlgorithm.HNSW) {
                info.put("M", spec.m());
                info.put("ef_construction", spec.efConstruction());
            }
        }
        return new FieldDescription(info, field.flags().stream().map(FieldFlag::name).toList());
    }

    private static Map<String, Object> describeErrors(SearchIndex index) {
        IndexingFailures failures = index.failures();
        Map<String, Object> info = new LinkedHashMap<>();
        info.put("indexing failures", failures.count());
        info.put("last indexing error", Bytes.of(failures.reason()));
        info.put("last indexing error key", failures.key());
        info.put("background indexing status", index.lacksMemory() ? "OOM failure" : "OK");
        return info;
    }

    private static void putUnlessNull(
            Map<String, Object> info, String name, @Nullable String value) {
        if (value != null) {
            info.put(name, value);
        }
    }

    private static void write(Object value, Reply reply) {
        switch (value) {
            case Bytes bytes -> reply.bulk(bytes);
            case Double number -> reply.score(number);
            case Number number -> reply.integer(number.longValue());
            case List<?> list -> {
                reply.array(list.size());
                list.forEach(element -> write(element, reply));
            }
            case Map<?, ?> map -> {
                reply.map(map.size());
                writePairs(map, reply);
            }
            case FieldDescription field when reply.version() == 2 -> {
                reply.array(2 * field.attributes().size() + field.flags().size());
                writePairs(field.attributes(), reply);
                field.flags().forEach(reply::bulk);
            }
            case FieldDescription field -> {
                reply.map(field.attributes().size() + 1);
                writePairs(field.attributes(), reply);
                writePairs(Map.of("flags", field.flags()), reply);
            }
            default -> reply.bulk(Utf8.bytes(value.toString()));
        }
    }

    private static void writePairs(Map<?, ?> map, Reply reply) {
        map.forEach(
                (name, value) -> {
                    write(name, reply);
                    write(value, reply);
                });
    }
}
