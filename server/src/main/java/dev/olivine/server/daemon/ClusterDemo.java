package dev.olivine.server.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.server.ClusterNode;
import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.config.Setting;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.file.CommandLine;
import dev.olivine.server.config.value.SettingsException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** {@code olivine cluster-demo}: three nodes on this machine, each a process that can be killed. */
final class ClusterDemo {
    private static final int FIRST_PORT = 7000;

    private final Consumer<String> print;
    private final List<String> flags;
    private final HiddenSecrets secrets;
    private final List<Integer> ports;
    private final Path directory;
    private final boolean temporary;
    private final List<Process> nodes = new CopyOnWriteArrayList<>();

    /**
     * Prepares the demo. {@code flags} apply to every node, except that {@code port} is that of the
     * first.
     */
    ClusterDemo(List<String> flags, HiddenSecrets secrets, Consumer<String> print)
            throws SettingsException, IOException {
        Settings settings = CommandLine.parse(secrets.reveal(flags));
        int first =
                hasFlag(flags, SettingCatalog.PORT)
                        ? settings.get(SettingCatalog.PORT)
                        : FIRST_PORT;
        this.print = print;
        this.flags = flags;
        this.secrets = secrets;
        this.ports = IntStream.range(first, first + ClusterSettings.COPIES).boxed().toList();
        // Validate the arguments here, so that an error is printed once and not by each node.
        var _ = CommandLine.parse(secrets.reveal(argumentsOf(first, Path.of("."))));
        this.temporary = !hasFlag(flags, SettingCatalog.PERSISTENCE.dir);
        this.directory =
                temporary
                        ? Files.createTempDirectory("olivine-demo")
                        : settings.get(SettingCatalog.PERSISTENCE.dir);
    }

    /**
     * Runs until a signal, or until every node has ended. Returns whether the cluster came up.
     * SIGHUP ends it too, so that closing its terminal leaves no node behind.
     */
    boolean run() throws IOException {
        Runtime.getRuntime().addShutdownHook(new Thread(this::stop, "olivine-signal"));
        try {
            List<CompletableFuture<Boolean>> serving = new ArrayList<>();
            for (int port : ports) {
                serving.add(start(port));
            }
            boolean up = serving.stream().allMatch(CompletableFuture::join);
            if (up) {
                print.accept(
                        "The demo cluster is up in %s. Try: redis-cli -c -p %d"
                                .formatted(directory, ports.getFirst()));
                print.accept(
                        "To see a failover, kill -9 %d, which is that node. Ctrl-C ends the demo%s."
                                .formatted(
                                        nodes.getFirst().pid(),
                                        temporary ? " and deletes its data" : ""));
                nodes.forEach(node -> node.onExit().join());
            }
            return up;
        } finally {
            stop();
        }
    }

    /**
     * Starts a node. The future says whether it began to serve; if it exits before that, the others
     * are stopped.
     */
    private CompletableFuture<Boolean> start(int port) throws IOException {
        Process node = secrets.start(JvmCommand.withArguments(argumentsOf(port, directory)));
        nodes.add(node);
        CompletableFuture<Boolean> serves = new CompletableFuture<>();
        Thread.ofPlatform()
                .daemon()
                .start(
                        () -> {
                            try (Stream<String> lines = node.inputReader(UTF_8).lines()) {
                                lines.forEach(
                                        line -> {
                                            print.accept(port + " | " + line);
                                            if (line.endsWith(ClusterNode.SERVING)) {
                                                serves.complete(true);
                                            }
                                        });
                            } catch (UncheckedIOException closed) {
                                // The node has gone.
                            }
                            if (serves.complete(false)) {
                                nodes.forEach(other -> other.toHandle().destroy());
                            }
                        });
        return serves;
    }

    private List<String> argumentsOf(int port, Path parent) {
        List<String> arguments = new ArrayList<>(flags);
        arguments.addAll(
                List.of(
                        "--port",
                        "" + port,
                        "--dir",
                        parent.resolve("" + port).toString(),
                        "--daemonize",
                        "no",
                        "--logfile",
                        "",
                        "--loglevel",
                        "notice",
                        "--cluster-enabled",
                        "yes",
                        "--cluster-nodes",
                        ports.stream().map(each -> "127.0.0.1:" + each).collect(joining(","))));
        return arguments;
    }

    private synchronized void stop() {
        nodes.forEach(node -> node.toHandle().destroy());
        nodes.forEach(node -> node.onExit().join());
        if (temporary && Files.exists(directory)) {
            try (Stream<Path> files = Files.walk(directory)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            } catch (IOException e) {
                print.accept("Cannot delete " + DataException.describe(e));
            }
        }
    }

    private static boolean hasFlag(List<String> flags, Setting<?> setting) {
        return flags.stream()
                .anyMatch(flag -> flag.matches("(?is)--" + setting.name() + "([=\\s].*)?"));
    }
}
