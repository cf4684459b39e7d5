package dev.olivine.it.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.DataFiles;
import dev.olivine.it.harness.Io;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;
import dev.olivine.it.nodes.Ports;
import dev.olivine.it.nodes.Proxy;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Olivine or a peer, which keeps its port and its directory through restarts. Its replicas reach it
 * through a proxy, whose port is the one that it announces.
 */
final class GroupMember {
    /** What a peer logs, and what Olivine does, as it takes a full sync. */
    private static final Pattern FULL_SYNC =
            Pattern.compile("Full resync from|Receiving a snapshot from");

    private final Sandbox sandbox;
    private final String name;
    private final Peer peer;
    private final List<String> flags;
    private final DataFiles data;
    private final int port;
    private final int proxyPort;
    private final Proxy proxy;
    private final List<ServerProcess> runs = new ArrayList<>();
    private GroupMember primary;

    /** Starts it, and does not wait for it. Olivine is the one with no {@code peer}. */
    GroupMember(Sandbox sandbox, String name, Peer peer, GroupMember primary, String... flags) {
        this.sandbox = sandbox;
        this.name = name;
        this.peer = peer;
        this.primary = primary;
        this.flags = List.of(flags);
        data = new DataFiles(Io.get(() -> Files.createDirectory(sandbox.root().resolve(name))));
        port = Ports.claim(sandbox, 2);
        proxyPort = port + 1;
        proxy = Io.get(() -> new Proxy(loopback(proxyPort), loopback(port)));
        sandbox.onClose(proxy::close);
        spawn();
    }

    Peer peer() {
        return peer;
    }

    GroupMember primary() {
        return primary;
    }

    ServerProcess server() {
        return runs.getLast();
    }

    Proxy proxy() {
        return proxy;
    }

    /** Starts it again after it has ended. */
    void start() {
        spawn();
        server().awaitUp();
    }

    /** Starts it again without its data, so that it needs a full sync. */
    void startEmpty() {
        data.empty();
        start();
    }

    ParsedReply call(Object... words) {
        try (Client client = server().connect()) {
            return client.call(words);
        }
    }

    Map<String, String> info(String section) {
        try (Client client = server().connect()) {
            return client.info(section);
        }
    }

    /** Sends FAILOVER, and waits until the two have changed places. */
    void handOverTo(GroupMember replica) {
        call("FAILOVER", "TO", "127.0.0.1", replica.proxyPort);
        Await.until(
                "the failover has ended",
                () -> info("replication").get("master_failover_state").equals("no-failover"));
        assertThat(replica.info("replication")).containsEntry("role", "master");
        replica.primary = null;
        primary = replica;
    }

    /** Returns all that it has logged, in every run. */
    String log() {
        return String.join("", runs.stream().map(run -> run.program().stdout()).toList());
    }

    long fullSyncsTaken() {
        return FULL_SYNC.matcher(log()).results().count();
    }

    /** Waits until it has applied all that the first primary of its chain has written so far. */
    void awaitCatchingUpWith(GroupMember leader) {
        long offset = Long.parseLong(leader.info("replication").get("master_repl_offset"));
        Await.until(
                this + " has caught up with " + leader,
                () -> {
                    Map<String, String> own = info("replication");
                    assertThat(own.get("master_link_halted"))
                            .as(own.get("master_link_error"))
                            .isNotEqualTo("1");
                    return own.get("master_link_status").equals("up")
                            && own.get("master_replid")
                                    .equals(leader.info("replication").get("master_replid"))
                            && Long.parseLong(own.get("slave_repl_offset")) >= offset;
                });
    }

    /**
     * A peer skips a command of its primary's that it rejects, and shows that only in these ways.
     */
    void assertRejectedNothing() {
        assertThat(log().lines().filter(line -> line.contains("CRITICAL"))).as(name).isEmpty();
        if (peer != null) {
            assertThat(info("stats").get("unexpected_error_replies")).as(name).isEqualTo("0");
        }
    }

    @Override
    public String toString() {
        return name;
    }

    private void spawn() {
        List<String> line = new ArrayList<>();
        line.add((peer == null ? Sandbox.LAUNCHER : peer.tool("server")).toString());
        line.addAll(List.of("--bind", "127.0.0.1", "--save", "3600 1"));
        line.addAll(List.of("--repl-diskless-sync-delay", "0", "--enable-debug-command", "local"));
        line.addAll(List.of("--replica-announce-port", "" + proxyPort));
        // Offsets then move only with the test's own writes.
        line.addAll(List.of("--repl-ping-replica-period", "600", "--repl-timeout", "900"));
        line.addAll(peer == null ? flags : List.of("--repl-backlog-size", "50mb"));
        if (primary != null) {
            line.addAll(List.of("--replicaof", "127.0.0.1", "" + primary.proxyPort));
        }
        runs.add(sandbox.launch(line).heapMegabytes(400).spawn(port, data));
    }

    private static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }
}
