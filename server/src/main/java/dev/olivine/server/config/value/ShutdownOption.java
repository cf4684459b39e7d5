package dev.olivine.server.config.value;

import static java.util.stream.Collectors.joining;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** A word of {@code shutdown-on-sigterm} or {@code shutdown-on-sigint}. */
public enum ShutdownOption {
    SAVE,
    NOSAVE,
    NOW,
    FORCE;

    public static final SettingType<Set<ShutdownOption>> TYPE =
            new SettingType<>(
                    "default, or any of save, nosave, now, force",
                    true,
                    (text, _) -> parse(text),
                    ShutdownOption::print);

    private static final String NONE = "default";

    private static Set<ShutdownOption> parse(String text) throws SettingsException {
        Set<ShutdownOption> options = EnumSet.noneOf(ShutdownOption.class);
        for (String word : text.toLowerCase(Locale.ROOT).split(" ", -1)) {
            switch (word) {
                case NONE -> {}
                case "save" -> options.add(SAVE);
                case "nosave" -> options.add(NOSAVE);
                case "now" -> options.add(NOW);
                case "force" -> options.add(FORCE);
                default ->
                        throw new SettingsException(
                                "argument(s) must be one of the following: default, save, nosave,"
                                        + " now, force");
            }
        }
        if (options.contains(SAVE) && options.contains(NOSAVE)) {
            throw new SettingsException(
                    "shutdown options SAVE and NOSAVE can't be used simultaneously");
        }
        return Set.copyOf(options);
    }

    private static String print(Set<ShutdownOption> options) {
        return options.isEmpty()
                ? NONE
                : options.stream()
                        .sorted()
                        .map(option -> option.name().toLowerCase(Locale.ROOT))
                        .collect(joining(" "));
    }
}
