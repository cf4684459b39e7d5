package dev.olivine;

import java.util.HashMap;
import java.util.Map;

/**
 * A store's size at one moment.
 *
 * @param keys the keys in database 0, with any that have expired and are not yet removed
 * @param expiringKeys how many of those have a TTL
 * @param memoryBytes the estimated heap that all databases take, which {@code maxmemory} limits
 * @param logBytes the size of the log's files, which {@link Olivine#merge} shrinks; 0 with no log
 * @param coldValues how many values, in all databases, are only on disk
 */
public record Stats(
        long keys, long expiringKeys, long memoryBytes, long logBytes, long coldValues) {
    /**
     * Reads the reply to INFO, which leaves out the fields of an empty database or an absent log.
     */
    static Stats parse(String info) {
        Map<String, String> fields = new HashMap<>();
        info.lines().forEach(line -> addField(fields, line, ':'));
        for (String part : fields.getOrDefault("db0", "").split(",", -1)) {
            addField(fields, part, '=');
        }
        return new Stats(
                number(fields, "keys"),
                number(fields, "expires"),
                number(fields, "used_memory"),
                number(fields, "aof_current_size"),
                number(fields, "cold_values"));
    }

    private static void addField(Map<String, String> fields, String text, char separator) {
        int at = text.indexOf(separator);
        if (at > 0) {
            fields.put(text.substring(0, at), text.substring(at + 1));
        }
    }

    private static long number(Map<String, String> fields, String name) {
        return Long.parseLong(fields.getOrDefault(name, "0"));
    }
}
