package dev.olivine.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.benchmarks.BenchmarkSetup.CpuPinning;
import dev.olivine.benchmarks.load.Endpoint;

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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One server's process, port and directory. */
final class MeasuredServer implements AutoCloseable {
    static final List<String> NO_AOF = List.of("--save", "", "--appendonly", "no");
    static final List<String> EVERYSEC = aof("everysec");
    static final List<String> ALWAYS = aof("always");

    /** As {@link #NO_AOF}, with a port for TLS beside the plain one. */
    static final List<String> TLS = List.of("--save", "", "--appendonly", "no", "--tls-port");

    final ServerProduct product;
    final int port;
    private final BenchmarkSetup setup;
    private final List<String> flags;
    private final Path directory = Files.createTempDirectory("server");
    private final int tlsPort = bind(0);
    private Process process;
    private CpuPinning place;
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

    void restart(CpuPinning next) throws IOException, InterruptedException {
        process.destroy();
        process.waitFor();
        place = next;
        start();
    }

    /** Returns its plain port, or the one for TLS if it was started with {@link #TLS}. */
    Endpoint endpoint(boolean tls) throws IOException {
        return tls ? new Endpoint(tlsPort, setup.certificate().client()) : new Endpoint(port);
    }

    CpuSnapshot cpu() throws IOException {
        return new CpuSnapshot(pid());
    }

    void awaitRewrite() throws IOException, InterruptedException {
        while (isRewriting()) {
            Thread.sleep(20);
        }
    }

    Socket connect() throws IOException {
        return new Socket(InetAddress.getLoopbackAddress(), port);
    }

    /** Runs an inline command whose reply is a line or a string, and not an error. */
    String ask(String command) throws IOException {
        String reply = exchange(command);
        if (reply.startsWith("-")) {
            throw new IOException(product.title() + " answered " + command + " with " + reply);
        }
        return reply.substring(1);
    }

    long keys() throws IOException {
        return Long.parseLong(ask("DBSIZE"));
    }

    /** A number from INFO persistence, or 0 if the server has none of that name. */
    long persistence(String field) throws IOException {
        Matcher found = Pattern.compile(field + ":(\\d+)").matcher(ask("INFO persistence"));
        return found.find() ? Long.parseLong(found.group(1)) : 0;
    }

    /** Begins a rewrite, once any that the server has begun by itself is over. */
    void beginRewrite() throws IOException, InterruptedException {
        while (exchange("BGREWRITEAOF").contains("already in progress")) {
            settle();
        }
        if (!isRewriting()) {
            throw new IOException(product.title() + " did not begin a rewrite");
        }
    }

    boolean isRewriting() throws IOException {
        return persistence("aof_rewrite_scheduled") + persistence("aof_rewrite_in_progress") > 0;
    }

    /** Waits out the work that it has left running, which would slow the next one's turn. */
    void settle() throws IOException, InterruptedException {
        if (!flags.equals(NO_AOF)) {
            Thread.sleep(150); // The servers look for a due rewrite ten times a second.
            while (isRewriting()) {
                Thread.sleep(50);
            }
            BenchmarkSetup.outputOf(new ProcessBuilder("sync"));
        }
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
            setup.certificate()
                    .settings()
                    .forEach((name, value) -> arguments.addAll(List.of("--" + name, value)));
        }
        arguments.addAll(
                List.of("--port", "" + port, "--bind", "127.0.0.1", "--dir", directory.toString()));
        Path log = directory.resolve("output.txt");
        long started = System.nanoTime();
        process =
                setup.process(place, setup.program(product), arguments)
                        .redirectOutput(log.toFile())
                        .start();
        while (!isReady()) {
            if (!process.isAlive()) {
                throw new IOException(product.title() + " did not start: " + Files.readString(log));
            }
            Thread.sleep(2);
        }
        startMillis = (System.nanoTime() - started) / 1e6;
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
            socket.getOutputStream().write((command + "\r\n").getBytes(ISO_8859_1));
            var in = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
            return readReply(in);
        }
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
