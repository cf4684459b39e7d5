package dev.olivine.it.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads all that a server holds, for comparison with another server or a later run. */
public final class Contents {
    /** The command that reads a whole value, for each answer of TYPE. */
    private static final Map<String, Function<String, List<?>>> READERS =
            Map.of(
                    "string",
                    key -> List.of("GET", key),
                    "none",
                    key -> List.of("HGETALL", key),
                    "hash",
                    key -> List.of("HGETALL", key),
                    "list",
                    key -> List.of("LRANGE", key, 0, -1),
                    "set",
                    key -> List.of("SMEMBERS", key),
                    "zset",
                    key -> List.of("ZRANGE", key, 0, -1, "WITHSCORES"),
                    "stream",
                    key -> List.of("XINFO", "STREAM", key, "FULL", "COUNT", 0));

    private static final int DATABASES = 16;

    private Contents() {}

    /**
     * A key's value and its PEXPIRETIME.
     *
     * @param value the type, and then the strings, sorted where their order means nothing
     * @param fieldDeadlines the HPEXPIRETIME of each field of a hash
     */
    public record Entry(List<String> value, long deadline, Map<String, Long> fieldDeadlines) {}

    /** The entries of every database, named as in {@code "3/key"}. */
    public static Map<String, Entry> of(ServerProcess server) {
        Map<String, Entry> entries = new TreeMap<>();
        try (Client client = server.connect()) {
            for (int db = 0; db < DATABASES; db++) {
                client.call("SELECT", db);
                String prefix = db + "/";
                of(client, client.call("KEYS", "*").texts())
                        .forEach((key, entry) -> entries.put(prefix + key, entry));
            }
        }
        return entries;
    }

    /** The entries of some keys, in the client's database. */
    public static Map<String, Entry> of(Client client, List<String> keys) {
        Map<String, Entry> entries = new TreeMap<>();
        int count = keys.size();
        List<ParsedReply> types = client.callEach(count, i -> List.of("TYPE", keys.get(i)));
        List<ParsedReply> values =
                client.callEach(count, i -> READERS.get(types.get(i).text()).apply(keys.get(i)));
        List<ParsedReply> deadlines =
                client.callEach(count, i -> List.of("PEXPIRETIME", keys.get(i)));
        for (int i = 0; i < count; i++) {
            entries.put(
                    keys.get(i),
                    new Entry(
                            comparable(types.get(i).text(), values.get(i)),
                            deadlines.get(i).number(),
                            types.get(i).text().equals("hash")
                                    ? fieldDeadlines(client, keys.get(i), values.get(i))
                                    : Map.of()));
        }
        return entries;
    }

    private static Map<String, Long> fieldDeadlines(Client client, String key, ParsedReply hash) {
        List<String> fields = List.copyOf(hash.fields().keySet());
        List<ParsedReply> replies =
                client.callEach(
                        fields.size(),
                        i -> List.of("HPEXPIRETIME", key, "FIELDS", 1, fields.get(i)));
        Map<String, Long> deadlines = new TreeMap<>();
        for (int i = 0; i < fields.size(); i++) {
            deadlines.put(fields.get(i), replies.get(i).item(0).number());
        }
        return deadlines;
    }

    /** Leaves out times, which a peer's replay does not keep, and what only one server shows. */
    private static Stream<String> stream(Map<String, ParsedReply> info) {
        List<Object> facts = new ArrayList<>();
        Stream.of("last-generated-id", "max-deleted-entry-id", "entries-added", "entries")
                .forEach(name -> facts.add(info.get(name)));
        for (ParsedReply reply : info.get("groups").items()) {
            Map<String, ParsedReply> group = reply.fields();
            Stream.of("name", "last-delivered-id", "entries-read")
                    .forEach(name -> facts.add(group.get(name)));
            group.get("consumers").items().forEach(each -> facts.add(each.fields().get("name")));
            for (ParsedReply pending : group.get("pending").items()) {
                facts.add(List.of(pending.item(0), pending.item(1), pending.item(3)));
            }
        }
        return facts.stream().map(Object::toString);
    }

    private static List<String> comparable(String type, ParsedReply value) {
        Stream<String> strings =
                switch (type) {
                    case "string" -> Stream.of(value.text());
                    case "set" -> value.texts().stream().sorted();
                    case "hash" ->
                            new TreeMap<>(value.fields())
                                    .entrySet().stream()
                                            .flatMap(
                                                    field ->
                                                            Stream.of(
                                                                    field.getKey(),
                                                                    field.getValue().text()));
                    case "stream" -> stream(value.fields());
                    default -> value.texts().stream();
                };
        return Stream.concat(Stream.of(type), strings).toList();
    }
}
