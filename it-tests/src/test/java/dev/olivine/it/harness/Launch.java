package dev.olivine.it.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A way to start a server on a free port and on its sandbox's data directory. */
public final class Launch {
    private final Sandbox sandbox;
    private final List<String> command = new ArrayList<>();
    private String javaOptions = "";
    private JvmOptions jvm;

    Launch(Sandbox sandbox, Path executable, String... arguments) {
        this.sandbox = sandbox;
        jvm = sandbox.jvmOptions();
        command.add(executable.toString());
        command.addAll(List.of(arguments));
    }

    public Launch heapMegabytes(int megabytes) {
        return javaOptions("-Xmx" + megabytes + "m");
    }

    public Launch javaOptions(String options) {
        javaOptions = options;
        return this;
    }

    /** Compiles the server's code as it is for users. */
    public Launch optimized() {
        jvm = jvm.withOptimizingCompiler();
        return this;
    }

    /** Makes the disk look full to any file that reaches this size. */
    public Launch fileLimitKilobytes(int kilobytes) {
        String script = "ulimit -S -f " + kilobytes + " && exec \"$0\" \"$@\"";
        command.addAll(0, List.of("bash", "-c", script));
        return this;
    }

    /** Returns once the server serves. */
    public ServerProcess start() {
        return spawn().awaitUp();
    }

    /** Asserts that the server exits with 1 and without a stack trace, and returns its message. */
    public String refusal() {
        return spawn().refusal();
    }

    private ServerProcess spawn() {
        return spawn(Io.get(Launch::freePort), sandbox.data());
    }

    /** Starts the server on a given port and directory, and does not wait for it. */
    public ServerProcess spawn(int port, DataFiles data) {
        List<String> line = new ArrayList<>(command);
        line.addAll(List.of("--port", "" + port, "--dir", data.root().toString()));
        ProcessBuilder builder = new ProcessBuilder(line);
        builder.environment().put("OLIVINE_JAVA_OPTS", jvm.flags() + " " + javaOptions);
        return sandbox.serve(builder, port);
    }

    private static int freePort() throws IOException {
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return probe.getLocalPort();
        }
    }
}
