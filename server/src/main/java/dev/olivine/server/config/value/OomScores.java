package dev.olivine.server.config.value;

/** The value of {@code oom-score-adj-values}. */
public record OomScores(int primary, int replica, int fork) {
    public static final SettingType<OomScores> TYPE =
            new SettingType<>(
                    "three numbers from -2000 to 2000",
                    true,
                    (text, _) -> parse(text),
                    OomScores::print);

    private static final int MAX = 2000;

    private static OomScores parse(String text) throws SettingsException {
        String[] words = text.split(" ", -1);
        if (words.length != 3) {
            throw new SettingsException("wrong number of arguments");
        }
        return new OomScores(score(words[0]), score(words[1]), score(words[2]));
    }

    private static int score(String word) throws SettingsException {
        if (!word.matches("[-+]?[0-9]{1,4}") || Math.abs(Integer.parseInt(word)) > MAX) {
            throw new SettingsException(
                    "Invalid oom-score-adj-values, elements must be between -2000 and 2000.");
        }
        return Integer.parseInt(word);
    }

    private String print() {
        return primary + " " + replica + " " + fork;
    }
}
