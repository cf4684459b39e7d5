package dev.olivine.server.config.file;

import static java.util.Comparator.comparingInt;

import dev.olivine.server.config.CommandRename;
import dev.olivine.server.config.IgnoredSettings;
import dev.olivine.server.config.Setting;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.UnsupportedSetting;

import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Suggests the setting that a misspelled name was probably meant to be. */
final class NameSuggestions {
    private NameSuggestions() {}

    /**
     * Returns the name with the smallest edit distance. A setting that has an effect wins a tie.
     */
    static String nearest(String typo) {
        return Stream.of(
                        SettingCatalog.all().stream().map(Setting::name),
                        Stream.of("include", CommandRename.DIRECTIVE),
                        UnsupportedSetting.allNames(),
                        IgnoredSettings.names())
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
