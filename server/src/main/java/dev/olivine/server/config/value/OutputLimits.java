package dev.olivine.server.config.value;

import java.util.List;
import java.util.Locale;

/** The output limit of each class of client. */
public record OutputLimits(OutputLimit normal, OutputLimit replica, OutputLimit pubsub) {
    /**
     * Returns these limits with those in {@code words} applied. The words come in groups of four:
     * class, hard size, soft size and seconds.
     */
    OutputLimits merge(List<String> words) throws SettingsException {
        if (words.size() % 4 != 0) {
            throw invalid("Wrong number of arguments");
        }
        OutputLimits merged = this;
        for (int i = 0; i < words.size(); i += 4) {
            merged = merged.replace(words.get(i), words.subList(i + 1, i + 4));
        }
        return merged;
    }

    /**
     * Formats the limits for CONFIG GET. It says "slave" because clients that parse the reply
     * expect that.
     */
    String text() {
        return "normal " + normal.text() + " slave " + replica.text() + " pubsub " + pubsub.text();
    }

    private OutputLimits replace(String clientClass, List<String> limit) throws SettingsException {
        return switch (clientClass.toLowerCase(Locale.ROOT)) {
            case "normal" -> new OutputLimits(parse(limit), replica, pubsub);
            case "replica", "slave" -> new OutputLimits(normal, parse(limit), pubsub);
            case "pubsub" -> new OutputLimits(normal, replica, parse(limit));
            default -> throw invalid("Invalid client class specified");
        };
    }

    private static OutputLimit parse(List<String> words) throws SettingsException {
        long hard = Quantities.bytes(words.get(0)).orElse(-1);
        long soft = Quantities.bytes(words.get(1)).orElse(-1);
        long seconds = Quantities.count(words.get(2)).orElse(-1);
        if (hard < 0 || soft < 0 || seconds < 0) {
            throw invalid("Error in hard, soft or soft_seconds setting");
        }
        return new OutputLimit(hard, soft, seconds);
    }

    private static SettingsException invalid(String what) {
        return new SettingsException(what + " in buffer limit configuration.");
    }
}
