package dev.olivine.search.aggregate;

import dev.olivine.search.expression.RowValues;
import dev.olivine.search.match.QueryRun;
import dev.olivine.search.match.SearchHit;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * The rows that an aggregation gave. They refer to neither the command nor the index, so a cursor
 * can keep them.
 *
 * @param total the number of rows before the last LIMIT
 * @param rows each has names and values in turns
 */
record AggregateResult(long total, List<List<Object>> rows, List<String> warnings) {
    /** Runs an aggregation. */
    static AggregateResult of(
            QueryRun run,
            List<AggregateStep> steps,
            RowSource source,
            Consumer<Consumer<SearchHit>> hits) {
        RowLayout layout = source.layout();
        for (AggregateStep step : steps) {
            layout = step.bind(layout, run.budget());
        }
        RowLayout output = layout;
        List<Bytes> names =
                IntStream.range(0, output.size())
                        .mapToObj(slot -> Utf8.bytes(output.name(slot)))
                        .toList();
        List<List<Object>> rows = new ArrayList<>();

        // The consumer at an index feeds the step at that index, and the last one collects.
        List<Consumer<AggregateRow>> inputs = new ArrayList<>();
        inputs.add(row -> rows.add(fieldsOf(row, output, names)));
        for (AggregateStep step : steps.reversed()) {
            Consumer<AggregateRow> next = inputs.getFirst();
            inputs.addFirst(
                    row -> {
                        row.step(1);
                        step.accept(row, next);
                    });
        }
        source.forEach(
                hits,
                !steps.isEmpty() && steps.getFirst() instanceof ArrangeStep limit ? limit : null,
                inputs.getFirst());
        for (int i = 0; i < steps.size(); i++) {
            steps.get(i).finish(inputs.get(i + 1));
        }
        return new AggregateResult(total(steps, rows.size()), rows, List.copyOf(run.warnings()));
    }

    /** Returns the same result with only some of its rows. */
    AggregateResult slice(int from, int to) {
        return new AggregateResult(total, rows.subList(from, to), warnings);
    }

    void write(Reply reply) {
        if (reply.version() == 2) {
            reply.array(1 + rows.size());
            reply.integer(total);
            rows.forEach(row -> writeRow(row, reply));
            return;
        }
        reply.map(5);
        reply.status("attributes");
        reply.array(0);
        reply.status("format");
        reply.status("STRING");
        reply.status("results");
        reply.array(rows.size());
        for (List<Object> row : rows) {
            reply.map(2);
            reply.status("extra_attributes");
            writeRow(row, reply);
            reply.status("values");
            reply.array(0);
        }
        reply.status("total_results");
        reply.integer(total);
        reply.status("warning");
        reply.array(warnings.size());
        warnings.forEach(reply::bulk);
    }

    void writeAsHybrid(Reply reply, double millis) {
        reply.map(4);
        reply.status("total_results");
        reply.integer(total);
        reply.status("results");
        reply.array(rows.size());
        rows.forEach(row -> writeRow(row, reply));
        reply.status("warnings");
        reply.array(warnings.size());
        warnings.forEach(reply::bulk);
        reply.status("execution_time");
        reply.score(millis);
    }

    private static long total(List<AggregateStep> steps, int rows) {
        for (AggregateStep step : steps.reversed()) {
            if (step instanceof ArrangeStep limit) {
                return limit.arrivals();
            } else if (!(step instanceof ExpressionStep expression) || expression.isFilter()) {
                break;
            }
        }
        return rows;
    }

    private static List<Object> fieldsOf(AggregateRow row, RowLayout layout, List<Bytes> names) {
        row.keep();
        List<Object> fields = new ArrayList<>(2 * (names.size() + row.wholeDocument.size()));
        for (int slot = 0; slot < names.size(); slot++) {
            Object value = row.shown(slot);
            if (value != null) {
                Collections.addAll(fields, names.get(slot), value);
            }
        }
        row.wholeDocument.forEach(
                (name, value) -> {
                    if (!layout.has(Utf8.text(name))) {
                        Collections.addAll(fields, name, value);
                    }
                });
        // Rows may share a long list, which the reply repeats.
        row.step(RowValues.heapBytes(fields) / 64);
        return fields;
    }

    private static void writeRow(List<Object> row, Reply reply) {
        reply.map(row.size() / 2);
        row.forEach(value -> writeValue(value, reply));
    }

    private static void writeValue(Object value, Reply reply) {
        if (value instanceof List<?> list) {
            reply.array(list.size());
            list.forEach(element -> writeValue(element, reply));
        } else {
            reply.bulkOrNil(RowValues.isNull(value) ? null : RowValues.text(value));
        }
    }
}
