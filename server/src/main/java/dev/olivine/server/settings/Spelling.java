package dev.olivine.server.settings;

import static java.util.Comparator.comparingInt;

import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the name that a typo was meant to be. */
final class Spelling {
    private Spelling() {}

    /** Among equally near names, one that has an effect wins. */
    static String nearest(String typo) {
        return Stream.of(
                        Catalog.all().stream().map(Setting::name),
                        Stream.of("include"),
                        Unsupported.allNames(),
                        IgnoredKnobs.names())
                .flatMap(names -> names)
                .min(comparingInt(name -> editDistance(typo, name)))
                .orElseThrow();
    }

    private static int editDistance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= to.length(); j++) {
                int replace = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
