package dev.olivine.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.benchmarks.load.LoadTarget;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One server's process, port and directory. */
final class MeasuredServer implements AutoCloseable {
    /** A start is timed to within this fraction of its length. */
    private static final int POLL_DIVISOR = 50;

    static final List<String> NO_AOF = List.of("--save", "", "--appendonly", "no");
    static final List<String> EVERYSEC = aof("everysec");
    static final List<String> ALWAYS = aof("always");

    /** As {@link #NO_AOF}, with a port for TLS beside the plain one. */
    static final List<String> TLS = List.of("--save", "", "--appendonly", "no", "--tls-port");

    private static final Pattern REWRITING =
            Pattern.compile("aof_rewrite_(scheduled|in_progress):1");

    final ServerProduct product;
    final int port;
    private final BenchmarkSetup setup;
    private final List<String> flags;
    private final Path directory = Files.createTempDirectory("server");
    private final int tlsPort = bind(0);
    private Process process;
    private final CpuPinning place;
    private double startMillis;

    /** Starts a server, and waits for its first reply. */
    MeasuredServer(
            BenchmarkSetup setup, ServerProduct product, CpuPinning place, List<String> flags)
            throws IOException, InterruptedException {
        this(setup, product, place, flags, bind(0));
    }

    /** The same, on a given port. */
    MeasuredServer(
            BenchmarkSetup setup,
            ServerProduct product,
            CpuPinning place,
            List<String> flags,
            int port)
            throws IOException, InterruptedException {
        this.setup = setup;
        this.product = product;
        this.flags = product == ServerProduct.KVROCKS ? List.of() : flags;
        this.port = port;
        this.place = place;
        start();
    }

    /** Returns the port, or for 0 any that is free, and throws if it is taken. */
    static int bind(int port) throws IOException {
        try (ServerSocket free = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return free.getLocalPort();
        }
    }

    long pid() {
        return process.pid();
    }

    /** Where its clients run: on a core of their own if it has one. */
    CpuPinning clientsPlace() {
        return place == CpuPinning.ANYWHERE ? place : CpuPinning.CLIENTS_CORE;
    }

    /** From the latest launch to the first reply that was no error. */
    double startMillis() {
        return startMillis;
    }

    /** Stops it cleanly, and returns the seconds from its next launch until it serves its keys. */
    double restartSeconds(long keys) throws IOException, InterruptedException {
        process.destroy();
        process.waitFor();
        start();
        if (Long.parseLong(ask("DBSIZE")) != keys) {
            throw new IOException(product.title() + " came back with " + ask("DBSIZE") + " keys");
        }
        return startMillis / 1000;
    }

    /** Returns its plain port, or the one for TLS if it was started with {@link #TLS}. */
    LoadTarget endpoint(boolean tls) throws IOException {
        return tls ? new LoadTarget(tlsPort, setup.certificate.client()) : new LoadTarget(port);
    }

    CpuSnapshot cpu() throws IOException {
        return new CpuSnapshot(pid());
    }

    void awaitRewrite() throws IOException, InterruptedException {
        while (isRewriting()) {
            Thread.sleep(100);
        }
    }

    Socket connect() throws IOException {
        return new Socket(InetAddress.getLoopbackAddress(), port);
    }

    /** Runs an inline command whose reply must not be an error. See {@link #readReply}. */
    String ask(String command) throws IOException {
        String reply = exchange(command);
        if (reply.startsWith("-")) {
            throw new IOException(product.title() + " answered " + command + " with " + reply);
        }
        return reply.substring(1);
    }

    private boolean isRewriting() throws IOException {
        return REWRITING.matcher(ask("INFO persistence")).find();
    }

    /** Watches from another thread, so that asking holds up no client of the load generator. */
    Future<Boolean> endOfRewrite() {
        FutureTask<Boolean> end =
                new FutureTask<>(
                        () -> {
                            awaitRewrite();
                            return true;
                        });
        Thread.ofPlatform().daemon().start(end);
        return end;
    }

    /** Waits out the work that it has left running, which would slow the next turn. */
    void settle() throws IOException, InterruptedException {
        Thread.sleep(150); // The servers look for a due rewrite ten times a second.
        awaitRewrite();
        CoreAssignment.outputOf(new ProcessBuilder("sync", "--file-system", directory.toString()));
    }

    @Override
    public void close() throws IOException {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    private void start() throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(flags);
        if (flags.equals(TLS)) {
            arguments.add("" + tlsPort);
            setup.certificate
                    .settings()
                    .forEach((name, value) -> arguments.addAll(List.of("--" + name, value)));
        }
        arguments.addAll(
                List.of("--port", "" + port, "--bind", "127.0.0.1", "--dir", directory.toString()));
        Path log = directory.resolve("output.txt");
        long started = System.nanoTime();
        process =
                setup.cores
                        .process(place, setup.program(product), arguments)
                        .redirectOutput(log.toFile())
                        .start();
        while (!isReady()) {
            if (!process.isAlive()) {
                throw new IOException(product.title() + " did not start: " + Files.readString(log));
            }
            // Each question takes time from a server that is loading, so they grow rarer.
            Thread.sleep(2 + (System.nanoTime() - started) / POLL_DIVISOR / 1_000_000);
        }
        startMillis = (System.nanoTime() - started) / 1e6;
        // Another server may have taken the port since it was chosen, and must not be flushed.
        if (!ask("INFO server").contains("process_id:" + pid() + "\r")) {
            process.destroy();
            throw new IOException("another server answers on port " + port + "; run this again");
        }
    }

    private boolean isReady() throws IOException {
        try {
            // A cluster's node has no data to count until the others have started.
            return !exchange(flags.contains("--cluster-enabled") ? "PING" : "DBSIZE")
                    .startsWith("-");
        } catch (SocketException notListening) {
            return false;
        }
    }

    private String exchange(String command) throws IOException {
        try (Socket socket = connect()) {
            return exchange(socket, command);
        }
    }

    String exchange(Socket socket, String command) throws IOException {
        socket.getOutputStream().write((command + "\r\n").getBytes(ISO_8859_1));
        return readReply(
                new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1)));
    }

    /** Returns a reply's type and then its text. Of an array, it returns the last element. */
    private String readReply(BufferedReader in) throws IOException {
        String line = in.readLine();
        if (line == null) {
            throw new SocketException(product.title() + " hung up");
        } else if (line.startsWith("*")) {
            String last = line;
            for (int left = Integer.parseInt(line.substring(1)); left > 0; left--) {
                last = readReply(in);
            }
            return last;
        } else if (!line.startsWith("$") || line.equals("$-1")) {
            return line;
        }
        StringBuilder text = new StringBuilder("$");
        for (int left = Integer.parseInt(line.substring(1)); left > 0; left--) {
            text.append((char) in.read());
        }
        in.readLine();
        return text.toString();
    }

    private static List<String> aof(String fsync) {
        return List.of("--save", "", "--appendonly", "yes", "--appendfsync", fsync);
    }
}
