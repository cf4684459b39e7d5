package dev.olivine.search.aggregate;

import static dev.olivine.search.schema.SearchArguments.nextWord;
import static dev.olivine.search.schema.SearchArguments.nextWords;
import static dev.olivine.search.schema.SearchArguments.refusal;

import dev.olivine.search.aggregate.Reducers.Reduction;
import dev.olivine.search.expression.RowValues;
import dev.olivine.search.match.QueryBudget;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.Arguments;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** GROUPBY. A row with a list for a key belongs to one group for each element. */
final class GroupByStep implements AggregateStep {
    private static final int BYTES_PER_SLOT = 128;

    private record ReduceClause(String function, List<String> arguments, String label) {}

    private final List<String> keys = new ArrayList<>();
    private final List<ReduceClause> clauses = new ArrayList<>();
    private final List<Supplier<Reduction>> reducers = new ArrayList<>();
    private final Map<List<Object>, List<Reduction>> groups = new LinkedHashMap<>();
    private final RowLayout output = new RowLayout(name -> false);
    private int[] keySlots = {};
    private @Nullable QueryBudget budget;

    GroupByStep(Arguments arguments) {
        for (String word : nextWords(arguments, "GROUPBY")) {
            if (!word.startsWith("@")) {
                throw refusal(
                        "Bad arguments for GROUPBY: Unknown property `%s`. Did you mean `@%s`?",
                        word);
            }
            keys.add(addOutput(word.substring(1)));
        }
        while (arguments.accept("REDUCE")) {
            String function = nextWord(arguments);
            List<String> words =
                    nextWords(
                            arguments, function.length() > 32 ? "REDUCE" : Utf8.excerpt(function));
            String label =
                    arguments.accept("AS")
                            ? nextWord(arguments)
                            : ("__generated_alias"
                                            + function
                                            + words.stream()
                                                    .map(RowLayout::withoutAt)
                                                    .collect(Collectors.joining(",")))
                                    .toLowerCase(Locale.ROOT);
            clauses.add(new ReduceClause(function, words, addOutput(label)));
        }
    }

    @Override
    public RowLayout bind(RowLayout input, QueryBudget budget) {
        this.budget = budget;
        keySlots =
                keys.stream().mapToInt(key -> input.find(key, "No such property `%s`")).toArray();
        clauses.forEach(
                clause ->
                        reducers.add(Reducers.bind(clause.function(), clause.arguments(), input)));
        return output;
    }

    @Override
    public void accept(AggregateRow row, Consumer<AggregateRow> next) {
        int[] choices = new int[keySlots.length];
        boolean isLast;
        do {
            // The choices count through every combination of the lists' elements, like digits.
            isLast = true;
            Object[] key = new Object[keySlots.length];
            for (int i = 0; i < key.length; i++) {
                key[i] = row.getOrNull(keySlots[i]);
                if (key[i] instanceof List<?> list) {
                    key[i] = list.isEmpty() ? RowValues.NULL : list.get(choices[i]);
                    if (isLast) {
                        isLast = ++choices[i] >= list.size();
                        choices[i] = isLast ? 0 : choices[i];
                    }
                }
            }
            add(Arrays.asList(key), row);
        } while (!isLast);
    }

    @Override
    public void finish(Consumer<AggregateRow> next) {
        groups.forEach(
                (key, reductions) -> {
                    AggregateRow row = new AggregateRow(output, Objects.requireNonNull(budget));
                    int slot = 0;
                    for (Object value : key) {
                        row.set(slot++, value);
                    }
                    for (Reduction reduction : reductions) {
                        row.step(1);
                        row.set(slot++, reduction.result());
                    }
                    next.accept(row);
                });
    }

    private void add(List<Object> key, AggregateRow row) {
        row.step(1L + output.size() + RowValues.heapBytes(key) / 256);
        List<Reduction> reductions = groups.get(key);
        if (reductions == null) {
            row.spend(BYTES_PER_SLOT * (1L + output.size()));
            reductions = reducers.stream().map(Supplier::get).toList();
            groups.put(key, reductions);
        }
        for (Reduction reduction : reductions) {
            reduction.add(row);
        }
    }

    private String addOutput(String name) {
        if (output.has(name)) {
            throw refusal("Property `%s` specified more than once", name);
        }
        output.add(name);
        return name;
    }
}
