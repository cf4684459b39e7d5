package dev.olivine.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A temporary directory and the processes started in it, all of which go when it is closed. Its
 * servers share one data directory, so that a second start is a restart.
 */
public final class Sandbox implements AutoCloseable {
    public static final Path CHECKOUT = Path.of(System.getProperty("olivine.checkout"));
    public static final Path LAUNCHER = CHECKOUT.resolve("bin/olivine");
    public static final String VERSION = System.getProperty("olivine.version");

    private final Path root = Io.get(() -> Files.createTempDirectory("olivine-it").toRealPath());
    private final DataFiles data =
            new DataFiles(Io.get(() -> Files.createDirectory(root.resolve("data"))));
    private final List<Program> programs = new CopyOnWriteArrayList<>();
    private final List<ServerProcess> servers = new CopyOnWriteArrayList<>();
    private final List<Io.Action> cleanups = new CopyOnWriteArrayList<>();
    private final JvmOptions jvmOptions;

    Sandbox(JvmOptions jvmOptions) {
        this.jvmOptions = jvmOptions;
    }

    JvmOptions jvmOptions() {
        return jvmOptions;
    }

    /** The working directory of every process. */
    public Path root() {
        return root;
    }

    public DataFiles data() {
        return data;
    }

    /** Writes a file, and returns its absolute path. */
    public String file(String name, String text) {
        return Io.get(() -> Files.writeString(root.resolve(name), text, UTF_8)).toString();
    }

    public Launch olivine(String... arguments) {
        return new Launch(this, LAUNCHER, arguments);
    }

    /** A way to start a server by any other command. */
    public Launch launch(List<String> command) {
        String[] arguments = command.stream().skip(1).toArray(String[]::new);
        return new Launch(this, Path.of(command.getFirst()), arguments);
    }

    /** Starts Olivine, and returns once it serves. */
    public ServerProcess start(String... arguments) {
        return olivine(arguments).start();
    }

    public ServerProcess start(Peer peer, String... arguments) {
        List<String> all = new ArrayList<>(List.of("--bind", "127.0.0.1", "--save", ""));
        all.addAll(List.of(arguments));
        return new Launch(this, peer.tool("server"), all.toArray(String[]::new)).start();
    }

    /** Starts a program that ends by itself. */
    public Program run(Object... command) {
        return spawn(new ProcessBuilder(Arrays.stream(command).map(Object::toString).toList()));
    }

    /** Leaves something to be done once the processes are gone. */
    public void onClose(Io.Action cleanup) {
        cleanups.add(cleanup);
    }

    ServerProcess serve(ProcessBuilder builder, int port) {
        ServerProcess server = new ServerProcess(spawn(builder), port);
        servers.add(server);
        return server;
    }

    private Program spawn(ProcessBuilder builder) {
        Program program = new Program(builder.directory(root.toFile()), root);
        programs.add(program);
        return program;
    }

    /** What every process has printed so far. */
    String output() {
        return programs.stream().map(Program::toString).collect(joining("\n"));
    }

    @Override
    public void close() {
        programs.forEach(Program::kill);
        servers.forEach(ServerProcess::closeClients);
        cleanups.forEach(Io::run);
        DataFiles.deleteTree(root);
    }
}
