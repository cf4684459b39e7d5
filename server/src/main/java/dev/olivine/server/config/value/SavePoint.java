package dev.olivine.server.config.value;

import java.util.ArrayList;
import java.util.List;

/**
 * One rule of {@code save}: a snapshot is due once this many seconds have passed and this many
 * changes have been made since the last one.
 */
public record SavePoint(long seconds, long changes) {
    static List<SavePoint> parse(List<String> words) throws SettingsException {
        List<SavePoint> points = new ArrayList<>();
        for (int i = 0; i < words.size(); i += 2) {
            long seconds = Quantities.count(words.get(i)).orElse(-1);
            long changes =
                    i + 1 < words.size() ? Quantities.count(words.get(i + 1)).orElse(-1) : -1;
            if (seconds < 1 || changes < 0) {
                throw new SettingsException("Invalid save parameters");
            }
            points.add(new SavePoint(seconds, changes));
        }
        return List.copyOf(points);
    }

    String text() {
        return seconds + " " + changes;
    }
}
