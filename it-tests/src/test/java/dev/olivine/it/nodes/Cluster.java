package dev.olivine.it.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import static java.util.stream.Collectors.joining;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Launch;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sandbox;

import io.lettuce.core.cluster.SlotHash;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Nodes that share one {@code cluster-nodes} list. They go when their sandbox is closed. */
public final class Cluster {
    /** A node that has lost its majority may hold a question for a long time. */
    private static final Duration QUESTION_PATIENCE = Duration.ofSeconds(1);

    private static final List<String> SETTLED =
            List.of("cluster_state:ok", "cluster_groups_moving:0", "cluster_leaders_misplaced:0");

    private final List<Node> nodes;

    /** Gives the nodes their list and these flags, and does not start them. */
    public Cluster(List<Node> nodes, String... flags) {
        this.nodes = List.copyOf(nodes);
        List<String> all = new ArrayList<>(List.of("--cluster-nodes", addresses()));
        all.addAll(List.of(flags));
        nodes.forEach(node -> node.flags(all));
    }

    /** Starts a new cluster, and returns once every slot is served. */
    public static Cluster start(Sandbox sandbox, int size, String... flags) {
        return new Cluster(newNodes(sandbox, size), flags).start();
    }

    public static List<Node> newNodes(Sandbox sandbox, int count) {
        return Stream.generate(() -> new Node(sandbox)).limit(count).toList();
    }

    /**
     * Runs a launch of cluster-demo until a key can be set, and ends it. Returns its first port.
     */
    public static int tryDemo(Sandbox sandbox, Launch launch) {
        int port = Ports.claim(sandbox, 3);
        Program demo = launch.spawn(port, sandbox.data()).program();
        try {
            Await.until(
                    "the demo is up",
                    () -> demo.stdout().contains("The demo cluster is up") || !demo.isAlive());
            Await.until(
                    "its first node leads",
                    () -> {
                        try (Client client = new Client(port, Duration.ofMinutes(1))) {
                            return !client.attempt("SET", tagIn(0, 5000), 1).isError();
                        }
                    });
        } finally {
            demo.terminate();
        }
        assertThat(demo.stdout().lines().filter(line -> line.endsWith("Stopped"))).hasSize(3);
        assertThat(demo.stdout()).doesNotContain("WARN", "ERROR");
        return port;
    }

    /** A hash tag, with its braces, whose slot lies in a range that includes both ends. */
    public static String tagIn(long firstSlot, long lastSlot) {
        return IntStream.iterate(0, number -> number + 1)
                .mapToObj(number -> "{" + number + "}")
                .filter(tag -> SlotHash.getSlot(tag) >= firstSlot)
                .filter(tag -> SlotHash.getSlot(tag) <= lastSlot)
                .findFirst()
                .orElseThrow();
    }

    /**
     * Starts, all at once, the nodes that are not running, and waits until every slot is served.
     */
    public Cluster start() {
        List<Node> down = nodes.stream().filter(node -> !node.isRunning()).toList();
        down.forEach(Node::spawn);
        down.forEach(node -> node.server().awaitUp());
        tags().forEach(this::leaderOf);
        return this;
    }

    /** Waits until every running node sees each group with all its members, and led from home. */
    public Cluster awaitSettled() {
        Await.until(
                "the cluster has settled",
                () -> nodes.stream().filter(Node::isRunning).allMatch(Cluster::isSettled));
        return this;
    }

    public List<Node> nodes() {
        return nodes;
    }

    public Node node(int index) {
        return nodes.get(index);
    }

    public List<Node> nodesBut(Node other) {
        return nodes.stream().filter(node -> !node.equals(other)).toList();
    }

    /** The value of {@code cluster-nodes}. */
    public String addresses() {
        return nodes.stream().map(Node::address).collect(joining(","));
    }

    /** A hash tag for each range of CLUSTER SLOTS, once those cover every slot. */
    public List<String> tags() {
        ParsedReply ranges =
                awaitAny(
                        "every slot has a node",
                        node -> ask(node, "CLUSTER", "SLOTS").filter(Cluster::coversEverySlot));
        return ranges.items().stream()
                .map(range -> tagIn(range.item(0).number(), range.item(1).number()))
                .toList();
    }

    /** Waits until some node serves a key, and returns that node. */
    public Node leaderOf(String key) {
        return awaitAny("a node serves " + key, node -> ask(node, "EXISTS", key).map(_ -> node));
    }

    public Node leaderOf(int slot) {
        return leaderOf(tagIn(slot, slot));
    }

    private <T> T awaitAny(String description, Function<Node, Optional<T>> question) {
        AtomicReference<T> answer = new AtomicReference<>();
        Await.until(
                description,
                () -> {
                    nodes.stream()
                            .filter(Node::isRunning)
                            .flatMap(node -> question.apply(node).stream())
                            .findFirst()
                            .ifPresent(answer::set);
                    return answer.get() != null;
                });
        return answer.get();
    }

    private static Optional<ParsedReply> ask(Node node, Object... words) {
        try (Client client = new Client(node.port(), QUESTION_PATIENCE)) {
            return Optional.of(client.attempt(words)).filter(Predicate.not(ParsedReply::isError));
        } catch (UncheckedIOException noAnswer) {
            return Optional.empty();
        }
    }

    private static boolean isSettled(Node node) {
        return ask(node, "CLUSTER", "INFO")
                .filter(info -> info.text().lines().toList().containsAll(SETTLED))
                .isPresent();
    }

    private static boolean coversEverySlot(ParsedReply ranges) {
        return ranges.items().stream()
                        .mapToLong(range -> range.item(1).number() - range.item(0).number() + 1)
                        .sum()
                == SlotHash.SLOT_COUNT;
    }
}
