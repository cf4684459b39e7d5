package dev.olivine.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;

/**
 * A raw connection. Strings stand for bytes, one char each. A broken or silent connection throws
 * {@link UncheckedIOException}.
 */
public final class Client implements AutoCloseable {
    private static final int BATCH_COMMANDS = 1000;

    private final Socket socket;
    private final InputStream in;

    Client(int port) {
        this(port, Await.PATIENCE);
    }

    /** Connects to a loopback port, and will wait for each reply no longer than this. */
    public Client(int port, Duration patience) {
        socket = Io.get(() -> new Socket(InetAddress.getLoopbackAddress(), port));
        Io.run(() -> socket.setTcpNoDelay(true));
        Io.run(() -> socket.setSoTimeout((int) patience.toMillis()));
        in = new BufferedInputStream(Io.get(socket::getInputStream));
    }

    /** The bytes of a request. */
    public static String request(Object... words) {
        StringBuilder request = new StringBuilder().append('*').append(words.length).append("\r\n");
        for (Object word : words) {
            String text = word.toString();
            request.append('$').append(text.length()).append("\r\n").append(text).append("\r\n");
        }
        return request.toString();
    }

    public void write(String bytes) {
        Io.run(() -> socket.getOutputStream().write(bytes.getBytes(ISO_8859_1)));
    }

    /** Writes bytes that the server may hang up on before it has taken them all. */
    public void offer(String bytes) {
        try {
            write(bytes);
        } catch (UncheckedIOException hungUp) {
            // What the server said before it hung up can still be read.
        }
    }

    public ParsedReply read() {
        return Io.get(() -> ParsedReply.read(in));
    }

    /** Sends a command and returns its reply, which may be an error. */
    public ParsedReply attempt(Object... words) {
        write(request(words));
        return read();
    }

    /** Sends a command that must not fail. */
    public ParsedReply call(Object... words) {
        return succeeded(words[0], attempt(words));
    }

    /** Pipelines the commands for 0 to {@code count - 1}, none of which may fail. */
    public List<ParsedReply> callEach(int count, IntFunction<List<?>> command) {
        List<ParsedReply> replies = new ArrayList<>();
        for (int from = 0; from < count; from += BATCH_COMMANDS) {
            int to = Math.min(count, from + BATCH_COMMANDS);
            StringBuilder batch = new StringBuilder();
            for (int i = from; i < to; i++) {
                batch.append(request(command.apply(i).toArray()));
            }
            write(batch.toString());
            for (int i = from; i < to; i++) {
                replies.add(succeeded(i, read()));
            }
        }
        return replies;
    }

    /**
     * Runs lines of the form {@code GET k => "v"} and asserts each reply, written as by {@link
     * ParsedReply#toString}. A reply that ends in {@code ...} is matched as a prefix. Words are
     * split at spaces, and {@code ''} is the empty word.
     */
    public void expect(String transcript) {
        for (String line : transcript.lines().toList()) {
            String[] sides = line.split(" +=> ", 2);
            Object[] words =
                    Arrays.stream(sides[0].split(" "))
                            .map(word -> word.equals("''") ? "" : word)
                            .toArray();
            var reply = assertThat(attempt(words).toString()).as(sides[0]);
            if (sides[1].endsWith("...")) {
                reply.startsWith(sides[1].substring(0, sides[1].length() - 3));
            } else {
                reply.isEqualTo(sides[1]);
            }
        }
    }

    /** The fields of INFO, for the given sections or the default ones. */
    public Map<String, String> info(String... sections) {
        List<String> command = new ArrayList<>(List.of("INFO"));
        command.addAll(List.of(sections));
        Map<String, String> fields = new TreeMap<>();
        call(command.toArray())
                .text()
                .lines()
                .map(line -> line.split(":", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> fields.put(pair[0], pair[1]));
        return fields;
    }

    /** A numeric field of INFO. */
    public long stat(String field) {
        Map<String, String> info = info();
        assertThat(info).containsKey(field);
        return Long.parseLong(info.get(field));
    }

    public void awaitStat(String field, long value) {
        Await.until(field + " is " + value, () -> stat(field) == value);
    }

    /** The value that CONFIG GET gives for one setting. */
    public String setting(String name) {
        Map<String, ParsedReply> settings = call("CONFIG", "GET", name).fields();
        assertThat(settings).containsOnlyKeys(name);
        return settings.get(name).text();
    }

    /** Waits for the server to hang up, and returns the bytes that were still unread. */
    public String readUntilClosed() {
        StringBuilder rest = new StringBuilder();
        byte[] chunk = new byte[8192];
        try {
            for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
                rest.append(new String(chunk, 0, count, ISO_8859_1));
            }
        } catch (SocketException reset) {
            // A server that closes with input unread ends the stream with a reset.
        } catch (IOException e) {
            throw new UncheckedIOException("The server left the connection open", e);
        }
        return rest.toString();
    }

    public void closeOutput() {
        Io.run(socket::shutdownOutput);
    }

    public int localPort() {
        return socket.getLocalPort();
    }

    @Override
    public void close() {
        Io.run(socket::close);
    }

    private static ParsedReply succeeded(Object command, ParsedReply reply) {
        if (reply.isError()) {
            throw new AssertionError("Command " + command + " failed: " + reply);
        }
        return reply;
    }
}
