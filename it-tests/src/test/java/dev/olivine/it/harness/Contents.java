package dev.olivine.it.harness;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Reads all that a server holds, for comparison with another server or a later run. */
public final class Contents {
    /** The command that reads a whole value, for each answer of TYPE. */
    private static final Map<String, Function<String, List<?>>> READERS =
            Map.of("string", key -> List.of("GET", key));

    private static final int DATABASES = 16;

    private Contents() {}

    /** A key's value and its PEXPIRETIME. */
    public record Entry(Reply value, long deadline) {}

    /** The entries of every database, named as in {@code "3/key"}. */
    public static Map<String, Entry> of(Server server) {
        Map<String, Entry> entries = new TreeMap<>();
        try (Client client = server.connect()) {
            for (int db = 0; db < DATABASES; db++) {
                client.call("SELECT", db);
                List<String> keys = client.call("KEYS", "*").texts();
                int count = keys.size();
                List<Reply> types = client.callEach(count, i -> List.of("TYPE", keys.get(i)));
                List<Reply> values =
                        client.callEach(
                                count, i -> READERS.get(types.get(i).text()).apply(keys.get(i)));
                List<Reply> deadlines =
                        client.callEach(count, i -> List.of("PEXPIRETIME", keys.get(i)));
                for (int i = 0; i < count; i++) {
                    entries.put(
                            db + "/" + keys.get(i),
                            new Entry(values.get(i), deadlines.get(i).number()));
                }
            }
        }
        return entries;
    }
}
