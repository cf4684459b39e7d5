package dev.olivine.it.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.DataFiles;
import dev.olivine.it.harness.Io;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A port and a directory, and the process that now runs on them, if any. */
public final class Node {
    private final Sandbox sandbox;
    private final int port;
    private final DataFiles data;
    private String host = "127.0.0.1";
    private String javaOptions = "";
    private List<String> flags = List.of();
    private List<String> program = List.of(Sandbox.LAUNCHER.toString());
    private volatile ServerProcess server;
    private volatile boolean frozen;

    /** A node that is not yet started. */
    public Node(Sandbox sandbox) {
        this(Ports.claim(sandbox), sandbox);
    }

    /** The same, for a directory that names its port. Waits while another test has that. */
    public Node(Sandbox sandbox, int port) {
        this(port, sandbox);
        Await.until("port " + port + " is free", () -> Ports.tryClaim(sandbox, port));
    }

    private Node(int port, Sandbox sandbox) {
        this.sandbox = sandbox;
        this.port = port;
        data = new DataFiles(Io.get(() -> Files.createDirectory(file(""))));
    }

    public int port() {
        return port;
    }

    /** Its entry in {@code cluster-nodes}. */
    public String address() {
        return host + ":" + port;
    }

    public DataFiles data() {
        return data;
    }

    /** Its latest process. */
    public ServerProcess server() {
        return server;
    }

    public Client connect() {
        return server.connect();
    }

    /** Sets the flags of later starts, beside {@code port}, {@code dir} and cluster-enabled. */
    public Node flags(List<String> flags) {
        this.flags = List.copyOf(flags);
        return this;
    }

    /** Sets the command that later starts run in place of {@code bin/olivine}. */
    public Node program(List<String> command) {
        program = List.copyOf(command);
        return this;
    }

    /** Adds to the JVM's options in later starts. */
    public Node javaOptions(String options) {
        javaOptions += " " + options;
        return this;
    }

    /** Starts a process, with some flags for this once, and does not wait for it. */
    public ServerProcess spawn(String... moreFlags) {
        List<String> all = new ArrayList<>(program);
        all.addAll(List.of("--cluster-enabled", "yes"));
        all.addAll(flags);
        all.addAll(List.of(moreFlags));
        frozen = false;
        server = sandbox.launch(all).javaOptions(javaOptions).spawn(port, data);
        return server;
    }

    /** Returns once the node answers, which may be before it has heard from any other. */
    public void start(String... moreFlags) {
        spawn(moreFlags).awaitUp();
    }

    /** {@code kill -9}. */
    public void kill() {
        server.kill();
    }

    /** Kills the node, and deletes all that it has stored. */
    public void empty() {
        kill();
        data.empty();
    }

    /** Sends SIGSTOP, and waits until the process has stopped. */
    public void freeze() {
        frozen = true;
        signal("STOP");
        Path status = Path.of("/proc/" + server.program().pid(), "status");
        Await.until(this + " stops", () -> DataFiles.read(status).contains("State:\tT"));
    }

    /** Sends SIGCONT. */
    public void thaw() {
        signal("CONT");
        frozen = false;
    }

    /** Whether it has a process that is not frozen. */
    public boolean isRunning() {
        return server != null && server.program().isAlive() && !frozen;
    }

    void host(String host) {
        this.host = host;
    }

    /** A path in the sandbox that is named after this node. */
    Path file(String suffix) {
        return sandbox.root().resolve("node-" + port + suffix);
    }

    private void signal(String name) {
        assertThat(server.program().isAlive()).as("%s is alive", this).isTrue();
        String command = "kill -" + name + " " + server.program().pid();
        assertThat(sandbox.run("bash", "-c", command).exitCode()).as(command).isZero();
    }

    @Override
    public String toString() {
        return "node " + port;
    }
}
