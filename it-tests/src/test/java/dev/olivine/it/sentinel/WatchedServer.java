package dev.olivine.it.sentinel;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.DataFiles;
import dev.olivine.it.harness.Io;
import dev.olivine.it.harness.Launch;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;
import dev.olivine.it.nodes.Ports;

import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A data server that keeps its port, its directory and its settings file over restarts. */
final class WatchedServer {
    /** Every member has these. With no pings, a stream stands still while writes are paused. */
    private static final String COMMON_SETTINGS =
            """
            bind 127.0.0.1
            appendonly yes
            repl-diskless-sync-delay 0
            repl-ping-replica-period 3600
            """;

    private final Sandbox sandbox;
    private final List<String> command;
    private final int port;
    private final DataFiles data;
    private String password = "";
    private int fileLimitKilobytes;
    private ServerProcess process;

    private WatchedServer(Sandbox sandbox, Path program, boolean hasFile, String... settings) {
        this.sandbox = sandbox;
        port = Ports.claim(sandbox, 1);
        data =
                new DataFiles(
                        Io.get(() -> Files.createDirectory(sandbox.root().resolve("" + port))));
        String text = COMMON_SETTINGS + String.join("\n", settings) + "\n";
        command = new ArrayList<>(List.of(program.toString()));
        if (hasFile) {
            command.add(sandbox.file(port + ".conf", text));
        } else {
            text.strip().lines().forEach(line -> command.addAll(List.of(("--" + line).split(" "))));
        }
    }

    static WatchedServer olivine(Sandbox sandbox, String... settings) {
        return new WatchedServer(sandbox, Sandbox.LAUNCHER, true, settings);
    }

    /** Takes its settings as flags, so that CONFIG REWRITE fails. */
    static WatchedServer olivineWithoutFile(Sandbox sandbox, String... settings) {
        return new WatchedServer(sandbox, Sandbox.LAUNCHER, false, settings);
    }

    static WatchedServer of(Peer peer, Sandbox sandbox, String... settings) {
        return new WatchedServer(sandbox, peer.tool("server"), true, settings);
    }

    WatchedServer withPassword(String password) {
        this.password = password;
        return this;
    }

    /** Makes the disk look full to any file that reaches this size. */
    WatchedServer withFileLimit(int kilobytes) {
        fileLimitKilobytes = kilobytes;
        return this;
    }

    /** Starts it with further flags for this run, and does not wait for it. */
    WatchedServer spawn(String... flags) {
        List<String> line = new ArrayList<>(command);
        line.addAll(List.of(flags));
        Launch launch = sandbox.launch(line).heapMegabytes(300);
        process =
                (fileLimitKilobytes == 0 ? launch : launch.fileLimitKilobytes(fileLimitKilobytes))
                        .spawn(port, data);
        return this;
    }

    WatchedServer start(String... flags) {
        spawn(flags).process.awaitUp();
        return this;
    }

    /** Starts it with no setting that names the primary, and then has it follow. */
    WatchedServer startBehind(WatchedServer primary) {
        start().call("REPLICAOF", "127.0.0.1", primary.port);
        return this;
    }

    int port() {
        return port;
    }

    ServerProcess process() {
        return process;
    }

    Client connect() {
        Client client = process.connect();
        if (!password.isEmpty()) {
            client.call("AUTH", password);
        }
        return client;
    }

    ParsedReply call(Object... words) {
        try (Client client = connect()) {
            return client.call(words);
        }
    }

    /** Returns INFO's fields. Sentinel drops clients as it changes roles, so this tries again. */
    Map<String, String> info() {
        Map<String, String> fields = new HashMap<>();
        Await.until(
                port + " answers INFO",
                () -> {
                    try (Client client = connect()) {
                        fields.putAll(client.info());
                        return true;
                    } catch (UncheckedIOException dropped) {
                        return false;
                    }
                });
        return fields;
    }

    String field(String name) {
        return info().getOrDefault(name, "");
    }

    String settingsFile() {
        return DataFiles.read(sandbox.root().resolve(port + ".conf"));
    }

    void awaitField(String name, Object value) {
        Await.until(name + " of " + port + " is " + value, () -> field(name).equals("" + value));
    }

    /** Waits until it follows a primary, and has all that the primary has now. */
    void awaitFollowing(WatchedServer primary) {
        awaitField("master_port", primary.port);
        awaitField("master_link_status", "up");
        long offset = Long.parseLong(primary.field("master_repl_offset"));
        Await.until(
                port + " has caught up",
                () -> Long.parseLong(field("slave_repl_offset")) >= offset);
    }

    /** Sends SIGKILL once the replicas have the whole stream, which Sentinel keeps adding to. */
    void killInStepWith(WatchedServer... replicas) {
        call("CLIENT", "PAUSE", 60_000, "WRITE");
        Stream.of(replicas).forEach(replica -> replica.awaitFollowing(this));
        process.kill();
    }
}
