package dev.olivine.benchmarks.load;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Data to load, and requests to send over it. The top of {@code workloads.txt} has the format. */
public final class Workload {
    /** One of a client's connections: what it sends at first, and then in each pass. */
    record ConnectionRole(List<RequestTemplate> greeting, List<RequestTemplate> pass) {
        /** A connection that sends nothing is a subscriber, and gets one message. */
        int repliesPerPass() {
            return Math.max(pass.size(), 1);
        }
    }

    private final String name;
    private final List<String> lines;
    private final List<RequestTemplate> preload = new ArrayList<>();
    private final List<RequestTemplate> batchStart = new ArrayList<>();
    private final List<ConnectionRole> roles = new ArrayList<>();
    private final Map<String, String> settings = new LinkedHashMap<>();
    private int keys = 1;
    private int maxDepth = Integer.MAX_VALUE;
    private int maxClients = Integer.MAX_VALUE;
    private int idleConnections;
    private boolean tls;

    public Workload(String name, List<String> lines) {
        this.name = name;
        this.lines = List.copyOf(lines);
        ConnectionRole main = new ConnectionRole(new ArrayList<>(), new ArrayList<>());
        for (String line : lines) {
            try {
                read(line, main);
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(name + ": " + line + ": " + e.getMessage(), e);
            }
        }
        // It goes last, so that a worker has blocked by the time that its job is pushed.
        roles.add(main);
    }

    public String name() {
        return name;
    }

    public int keys() {
        return keys;
    }

    /** Returns the settings that a server needs for this workload. */
    public Map<String, String> settings() {
        return settings;
    }

    public boolean usesTls() {
        return tls;
    }

    /** Returns this workload with one more line, which overrides an earlier number. */
    public Workload with(String line) {
        List<String> more = new ArrayList<>(lines);
        more.add(line);
        return new Workload(name, more);
    }

    @Override
    public String toString() {
        return "[" + name + "]\n" + String.join("\n", lines);
    }

    List<RequestTemplate> preload() {
        return preload;
    }

    /** Returns what a client sends before the passes of each batch. */
    List<RequestTemplate> batchStart() {
        return batchStart;
    }

    List<ConnectionRole> roles() {
        return roles;
    }

    int idleConnections() {
        return idleConnections;
    }

    int clientsWithin(int clients) {
        return Math.min(clients, maxClients);
    }

    /** Returns how many whole passes make a batch of about that many requests. */
    int passesPerBatch(int depth) {
        return Math.max(Math.min(depth, maxDepth) / roles.getLast().pass().size(), 1);
    }

    int requestsPerPass() {
        return roles.stream().mapToInt(role -> role.pass().size()).sum();
    }

    private void read(String line, ConnectionRole main) {
        String[] words = line.split(" +", 2);
        String rest = words.length > 1 ? words[1] : "";
        switch (words[0]) {
            case "keys" -> keys = Integer.parseInt(rest);
            case "max-depth" -> maxDepth = Integer.parseInt(rest);
            case "max-clients" -> maxClients = Integer.parseInt(rest);
            case "idle" -> idleConnections = Integer.parseInt(rest);
            case "tls" -> tls = true;
            case "config" -> settings.put(rest.replaceAll(" .*", ""), rest.replaceAll(".* ", ""));
            case "load" -> preload.addAll(templates(rest));
            case "connect" -> main.greeting().addAll(templates(rest));
            case "each-batch" -> batchStart.addAll(templates(rest));
            case "run" -> main.pass().addAll(templates(rest));
            case "worker" -> roles.add(new ConnectionRole(List.of(), templates(rest)));
            case "subscriber" -> roles.add(new ConnectionRole(templates(rest), List.of()));
            default -> throw new IllegalArgumentException("unknown kind of line");
        }
    }

    private static List<RequestTemplate> templates(String commands) {
        return Stream.of(commands.split(" ; ", -1)).map(RequestTemplate::new).toList();
    }
}
