package dev.olivine.benchmarks;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** What each product has scored in each row, round after round, on its way to Markdown. */
final class ResultTable<T> {
    /** The heading of the last column of a table of rates. */
    static final String RATIO = "Olivine / faster peer";

    private final Map<String, Map<ServerProduct, List<T>>> rows = new LinkedHashMap<>();

    void add(String row, ServerProduct product, T sample) {
        rows.computeIfAbsent(row, _ -> new EnumMap<>(ServerProduct.class))
                .computeIfAbsent(product, _ -> new ArrayList<>())
                .add(sample);
    }

    void print(String caption, Function<List<T>, String> cell) {
        print(caption, cell, "", _ -> "");
    }

    /** Prints a column for each product, and one more unless its heading is empty. */
    void print(
            String caption,
            Function<List<T>, String> cell,
            String lastHeading,
            Function<Map<ServerProduct, List<T>>, String> lastCell) {
        List<String> headings = new ArrayList<>(List.of("Work"));
        rows.values().iterator().next().keySet().forEach(product -> headings.add(product.title()));
        if (!lastHeading.isEmpty()) {
            headings.add(lastHeading);
        }
        System.out.printf("%n%s%n%n", caption);
        printLine(headings);
        printLine(headings.stream().map(_ -> "---").toList());
        rows.forEach(
                (name, samples) -> {
                    List<String> cells = new ArrayList<>(List.of(name));
                    samples.values().forEach(its -> cells.add(cell.apply(its)));
                    cells.add(lastCell.apply(samples));
                    printLine(cells.subList(0, headings.size()));
                });
    }

    /** The median, and then the lowest and highest unless there is only one. */
    static <T> String spread(List<T> samples, ToDoubleFunction<T> figure) {
        double[] sorted = samples.stream().mapToDouble(figure).sorted().toArray();
        String range = " (%s-%s)".formatted(number(sorted[0]), number(sorted[sorted.length - 1]));
        return number(median(samples, figure)) + (sorted.length > 1 ? range : "");
    }

    static void printLatencies(String section, ResultTable<LoadGenerator.LoadResult> table) {
        table.print(
                section + ": milliseconds, as the median p50 / p99 / p99.9, and the worst request.",
                results ->
                        String.format(
                                Locale.ROOT,
                                "%.2f / %.2f / %.1f / %.0f",
                                median(results, LoadGenerator.LoadResult::p50),
                                median(results, LoadGenerator.LoadResult::p99),
                                median(results, LoadGenerator.LoadResult::p999),
                                results.stream()
                                        .mapToDouble(LoadGenerator.LoadResult::max)
                                        .max()
                                        .orElseThrow()));
    }

    static <T> double median(List<T> samples, ToDoubleFunction<T> figure) {
        double[] sorted = samples.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    static String number(double value) {
        return String.format(Locale.ROOT, value < 10 ? "%.2f" : "%.0f", value);
    }

    static void printLine(List<String> cells) {
        System.out.println(cells.stream().collect(Collectors.joining(" | ", "| ", " |")));
    }
}
