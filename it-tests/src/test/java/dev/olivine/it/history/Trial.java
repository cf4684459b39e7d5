package dev.olivine.it.history;

import static dev.olivine.it.history.Operation.Outcome.REFUSED;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.nodes.Cluster;
import dev.olivine.it.nodes.Network;
import dev.olivine.it.nodes.Node;

import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** Three nodes that reach each other through proxies, and the record of all that they are asked. */
final class Trial {
    static final long SEED = Long.getLong("seed", 1);

    /** Has each group compacted several times a second under load. */
    static final String[] COMPACTING = {
        "--auto-aof-rewrite-min-size", "16kb", "--auto-aof-rewrite-percentage", "1"
    };

    /** More than a segment of a Raft log, which is only ever dropped whole. */
    private static final String BALLAST = "b".repeat(5 << 20);

    private final Random seeds = new Random(SEED);
    private final Network network;
    private final Cluster cluster;
    private final Recorder recorder;

    Trial(Sandbox sandbox, String... flags) {
        List<Node> nodes = Cluster.newNodes(sandbox, 3);
        network = new Network(sandbox, nodes);
        cluster = new Cluster(nodes, flags).start().awaitSettled();
        recorder = new Recorder(cluster.tags());
        assertThat(recorder.tags()).as("a tag in each group").hasSameSizeAs(nodes);
    }

    Network network() {
        return network;
    }

    Cluster cluster() {
        return cluster;
    }

    Recorder recorder() {
        return recorder;
    }

    String tag(int group) {
        return recorder.tags().get(group);
    }

    Node leader(int group) {
        return cluster.leaderOf(tag(group));
    }

    /** Runs faults while clients work, with a phase of work before them and one after. */
    void underLoad(Runnable faults) {
        Load load = new Load(recorder, cluster.nodes(), seeds);
        try {
            recorder.awaitProgress("before the faults");
            faults.run();
            recorder.awaitProgress("after the faults");
        } catch (AssertionError | RuntimeException failure) {
            // Or else the patient clients would wait on for nodes that are frozen or cut off.
            cluster.nodes().forEach(Node::kill);
            throw failure;
        } finally {
            load.stop();
        }
    }

    /** A connection that the node has begun to serve. */
    Caller callerOf(Node node) {
        Caller caller = new Caller(recorder, node.port(), Caller.PATIENT);
        caller.client().call("PING");
        return caller;
    }

    /** Has a group's leader do each of these actions on each key, until all succeed at once. */
    List<Operation> perform(List<Action> actions, String tag) {
        AtomicReference<List<Operation>> last = new AtomicReference<>();
        Await.until(
                actions + " succeed under " + tag,
                () -> {
                    try (Caller caller = callerOf(cluster.leaderOf(tag))) {
                        last.set(caller.call(recorder.requests(actions, tag)));
                    }
                    return last.get().stream().allMatch(Operation::isDone);
                });
        return last.get();
    }

    /** Has a key's leader run a command, off the record, and perhaps more than once. */
    ParsedReply tell(String command, String key, Object... arguments) {
        Object[] words = Stream.concat(Stream.of(command, key), Stream.of(arguments)).toArray();
        AtomicReference<ParsedReply> last = new AtomicReference<>();
        Await.until(
                "a leader runs " + command + " on " + key,
                () -> {
                    try (Client client = cluster.leaderOf(key).connect()) {
                        last.set(client.attempt(words));
                        return !last.get().isError();
                    } catch (UncheckedIOException deposed) {
                        return false;
                    }
                });
        return last.get();
    }

    /** Writes so much that compaction can drop all that a group's log holds now. */
    void outgrowLog(String tag) {
        tell("SET", tag + "ballast", BALLAST);
        tell("DEL", tag + "ballast");
    }

    /** The same for whichever groups a node leads, with no wait for the outcome. */
    void offerBallast(Node node) {
        Thread.startVirtualThread(
                () -> {
                    try (Client client = new Client(node.port(), Caller.PATIENT)) {
                        for (String tag : recorder.tags()) {
                            client.attempt("SET", tag + "ballast", BALLAST);
                            client.attempt("DEL", tag + "ballast");
                        }
                    } catch (UncheckedIOException down) {
                        // The next fault came first.
                    }
                });
    }

    /** Until a node knows that it is alone it may leave a write in doubt, but never accept it. */
    void assertRefusesWrites(Node alone) {
        for (String tag : recorder.tags()) {
            Await.until(
                    alone + " refuses writes under " + tag,
                    () -> {
                        try (Caller caller = callerOf(alone)) {
                            List<Operation> writes =
                                    caller.call(recorder.requests(Action.WRITES, tag));
                            assertThat(writes).noneMatch(Operation::isDone);
                            return writes.stream().allMatch(each -> each.outcome() == REFUSED);
                        }
                    });
        }
    }

    /** Ends the history with reads of every key. */
    History history() {
        Map<String, List<String>> lists = new HashMap<>();
        for (String tag : recorder.tags()) {
            perform(Action.READS, tag);
            listsUnder(tag).forEach(list -> lists.put(list, tell("LRANGE", list, 0, -1).texts()));
        }
        return new History(recorder.operations(), lists);
    }

    /** Checks the history, and that no node's copy has gone its own way. */
    void assertCorrect() {
        history().assertCorrect();
        awaitAgreement();
    }

    void awaitAgreement() {
        for (String tag : recorder.tags()) {
            Await.until("every node holds the same under " + tag, () -> nodesAgree(tag));
        }
    }

    private boolean nodesAgree(String tag) {
        try {
            List<Map<String, ParsedReply>> copies =
                    cluster.nodes().stream().map(node -> contents(node, tag)).distinct().toList();
            return copies.size() == 1
                    && copies.getFirst().values().stream().noneMatch(ParsedReply::isError);
        } catch (UncheckedIOException deposed) {
            return false;
        }
    }

    /** A node's own copy of the keys under a tag. */
    private static Map<String, ParsedReply> contents(Node node, String tag) {
        List<String> strings = new ArrayList<>(Action.GET.keys(tag));
        Action.LAST_IN_TRANSACTION
                .keys(tag)
                .forEach(list -> strings.add(HistoryRequest.counterOf(list)));
        Map<String, ParsedReply> contents = new HashMap<>();
        try (Client client = node.connect()) {
            client.call("READONLY");
            strings.forEach(key -> contents.put(key, client.attempt("GET", key)));
            listsUnder(tag).forEach(key -> contents.put(key, client.attempt("LRANGE", key, 0, -1)));
        }
        return contents;
    }

    private static Stream<String> listsUnder(String tag) {
        return Stream.of(Action.LAST, Action.LAST_IN_TRANSACTION)
                .flatMap(action -> action.keys(tag).stream());
    }
}
