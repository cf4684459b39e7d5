package dev.olivine.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** A Markdown table with each server's median, Olivine's ratio to the better peer, and a target. */
final class ResultTable {
    private final String heading;
    private final List<ServerProduct> products;
    private final List<List<String>> rows = new ArrayList<>();

    /** The heading is that of the first column, and names the unit. */
    ResultTable(String heading, List<ServerProduct> products) {
        this.heading = heading;
        this.products = products;
    }

    void add(String name, Samples<Double> figures, Target target) {
        add(name, figures, target, target.describe(target.measured(figures)));
    }

    void add(String name, Samples<Double> figures, Target target, String verdict) {
        List<String> cells = new ArrayList<>(List.of(name));
        products.forEach(product -> cells.add(number(Samples.median(figures.of(product)))));
        cells.addAll(List.of(number(target.ratio(figures)), verdict));
        rows.add(cells);
        System.err.println(line(cells));
    }

    /** Adds a row that sums up the others' ratios. */
    void addSummary(String name, double ratio, Target target) {
        List<String> cells = new ArrayList<>(List.of("**" + name + "**"));
        cells.addAll(Collections.nCopies(products.size(), ""));
        cells.addAll(List.of(number(ratio), target.describe(ratio)));
        rows.add(cells);
    }

    void print() {
        List<String> headings = new ArrayList<>(List.of(heading));
        products.forEach(product -> headings.add(product.title()));
        headings.addAll(List.of("Ratio", "Target"));
        print(headings, rows);
    }

    /** Prints nothing if there are no rows. */
    static void print(List<String> headings, List<List<String>> rows) {
        if (!rows.isEmpty()) {
            System.out.printf("%n%s%n", line(headings));
            System.out.println(line(Collections.nCopies(headings.size(), "---")));
            rows.forEach(cells -> System.out.println(line(cells)));
        }
    }

    static String number(double value) {
        String format = value < 0.1 ? "%.3f" : value < 10 ? "%.2f" : value < 100 ? "%.1f" : "%.0f";
        return Double.isNaN(value) ? "-" : String.format(Locale.ROOT, format, value);
    }

    private static String line(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |";
    }
}
