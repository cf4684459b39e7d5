package dev.olivine.benchmarks;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** What each server has scored in one row, round after round. A server that failed has nothing. */
final class Samples<T> {
    private final Map<ServerProduct, List<T>> byProduct = new EnumMap<>(ServerProduct.class);

    void add(ServerProduct product, T sample) {
        byProduct.computeIfAbsent(product, _ -> new ArrayList<>()).add(sample);
    }

    List<T> of(ServerProduct product) {
        return byProduct.getOrDefault(product, List.of());
    }

    Samples<Double> map(Function<T, Double> figure) {
        Samples<Double> figures = new Samples<>();
        byProduct.forEach(
                (product, all) ->
                        all.forEach(sample -> figures.add(product, figure.apply(sample))));
        return figures;
    }

    /** Returns NaN if there are no figures. */
    static double median(List<Double> figures) {
        List<Double> sorted = figures.stream().sorted().toList();
        int size = sorted.size();
        return size == 0 ? Double.NaN : (sorted.get((size - 1) / 2) + sorted.get(size / 2)) / 2;
    }
}
