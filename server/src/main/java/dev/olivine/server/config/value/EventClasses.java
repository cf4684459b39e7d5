package dev.olivine.server.config.value;

/**
 * The value of {@code notify-keyspace-events}: a letter for each class of event that is published,
 * and for each kind of channel.
 */
public record EventClasses(String letters) {
    public static final EventClasses NONE = new EventClasses("");

    /** The classes that the letter {@code A} abbreviates. */
    private static final String ALL = "g$lshzxetd";

    /** Every valid letter, in the order in which CONFIG GET prints them. */
    private static final String KNOWN = ALL + "nKEm";

    public boolean has(char letter) {
        return letters.indexOf(letter) >= 0;
    }

    static EventClasses parse(String text) throws SettingsException {
        String given = text.replace("A", ALL);
        if (given.chars().anyMatch(letter -> KNOWN.indexOf(letter) < 0)) {
            throw new SettingsException("Invalid event class character. Use 'Ag$lshzxeKEtmdn'.");
        }
        StringBuilder letters = new StringBuilder();
        KNOWN.chars()
                .filter(letter -> given.indexOf(letter) >= 0)
                .forEach(letters::appendCodePoint);
        return new EventClasses(letters.toString());
    }

    String print() {
        return letters.replace(ALL, "A");
    }
}
