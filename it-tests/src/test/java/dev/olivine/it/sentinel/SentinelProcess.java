package dev.olivine.it.sentinel;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;
import dev.olivine.it.nodes.Ports;

import java.util.List;
import java.util.stream.Stream;

/**
 * A real Sentinel that watches one group on the loopback address. Its timers run faster than usual.
 * It suspects no server until a test tells it to, so a slow machine causes no failover.
 */
final class SentinelProcess {
    static final String GROUP = "mymaster";

    private static final int PATIENT_MILLIS = 60_000;
    private static final int HASTY_MILLIS = 1_000;

    private final ServerProcess process;
    private final Client client;

    /** Takes further lines for its settings file. */
    SentinelProcess(Peer peer, Sandbox sandbox, int primaryPort, String... settings) {
        int port = Ports.claim(sandbox, 1);
        String text =
                """
                bind 127.0.0.1
                sentinel resolve-hostnames yes
                sentinel monitor %1$s localhost %2$d 1
                sentinel down-after-milliseconds %1$s %3$d
                sentinel failover-timeout %1$s 10000
                sentinel parallel-syncs %1$s 5
                """
                        .formatted(GROUP, primaryPort, PATIENT_MILLIS);
        String file = sandbox.file(port + ".conf", text + String.join("\n", settings));
        process =
                sandbox.launch(List.of(peer.tool("sentinel").toString(), file))
                        .spawn(port, sandbox.data())
                        .awaitUp();
        client = process.connect();
        // In a failover it asks for INFO each second, and trusts that for five of its ping periods.
        client.call(
                "SENTINEL",
                "DEBUG",
                "info-period",
                400,
                "ping-period",
                400,
                "publish-period",
                200,
                "tilt-trigger",
                PATIENT_MILLIS);
    }

    int port() {
        return process.port();
    }

    String log() {
        return process.program().stdout();
    }

    /** Returns the host and the port that it gives to clients. */
    List<String> primaryAddress() {
        return client.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", GROUP).texts();
    }

    /** Returns a field of what it knows about a replica, which is empty if it knows of none. */
    String replicaField(int port, String name) {
        return client.call("SENTINEL", "REPLICAS", GROUP).items().stream()
                .map(ParsedReply::fields)
                .filter(replica -> replica.get("port").number() == port)
                .map(replica -> replica.get(name).text())
                .findFirst()
                .orElse("");
    }

    /** Waits until it has found these replicas, is connected to them, and sees them in sync. */
    void awaitReplicas(WatchedServer... replicas) {
        for (WatchedServer replica : replicas) {
            int port = replica.port();
            Await.until(
                    "Sentinel sees " + port + " follow",
                    () ->
                            replicaField(port, "flags").equals("slave")
                                    && replicaField(port, "master-port")
                                            .equals(primaryAddress().getLast())
                                    && replicaField(port, "master-link-status").equals("ok"));
        }
    }

    /** Sends SENTINEL RESET, so that a failover does not wait for servers that are gone. */
    void forgetAllBut(WatchedServer replica) {
        client.call("SENTINEL", "RESET", GROUP);
        awaitReplicas(replica);
    }

    void awaitPriority(WatchedServer replica, int priority) {
        Await.until(
                "Sentinel sees the priority " + priority,
                () -> replicaField(replica.port(), "slave-priority").equals("" + priority));
    }

    void awaitOtherSentinels(int count) {
        Await.until(
                "the Sentinels have met",
                () -> primaryField("num-other-sentinels").equals("" + count));
    }

    /** Waits until a failover has ended with this primary. */
    void awaitPrimary(WatchedServer primary) {
        Await.until(
                "Sentinel names " + primary.port(),
                () -> primaryField("port").equals("" + primary.port()));
    }

    /** Has it notice that the primary is gone, and waits until it has promoted this replica. */
    void awaitAutomaticFailoverTo(WatchedServer successor) {
        suspectQuickly();
        Await.until(
                "Sentinel promotes " + successor.port(),
                () -> primaryAddress().getLast().equals("" + successor.port()));
        suspectAfter(PATIENT_MILLIS);
        awaitPrimary(successor);
    }

    void suspectQuickly() {
        suspectAfter(HASTY_MILLIS);
    }

    /** Sends SENTINEL FAILOVER, while this replica has the best priority. */
    void failOverTo(WatchedServer successor, String... options) {
        successor.call("CONFIG", "SET", "replica-priority", 1);
        awaitReplicas(successor);
        awaitPriority(successor, 1);
        failOver(options);
        awaitPrimary(successor);
        successor.call("CONFIG", "SET", "replica-priority", 100);
    }

    void failOver(String... options) {
        Object[] words =
                Stream.concat(Stream.of("SENTINEL", "FAILOVER", GROUP), Stream.of(options))
                        .toArray();
        // It refuses for as long as it is reconnecting to the replicas.
        Await.until("Sentinel starts a failover", () -> !client.attempt(words).isError());
    }

    boolean isAlive() {
        return process.program().isAlive();
    }

    void stop() {
        process.stop();
    }

    private void suspectAfter(int millis) {
        client.call("SENTINEL", "SET", GROUP, "down-after-milliseconds", millis);
    }

    private String primaryField(String name) {
        return client.call("SENTINEL", "MASTER", GROUP).fields().get(name).text();
    }
}
