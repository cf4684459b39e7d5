package dev.olivine.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;

/** Sends inline commands. A status, error or integer comes back with its type's character. */
final class InlineClient implements AutoCloseable {
    private final InputStream in;
    private final OutputStream out;

    InlineClient(int port) throws IOException {
        this(new Socket(InetAddress.getLoopbackAddress(), port));
    }

    InlineClient(Socket socket) throws IOException {
        socket.setSoTimeout(60_000);
        socket.setTcpNoDelay(true);
        in = new BufferedInputStream(socket.getInputStream());
        out = socket.getOutputStream();
    }

    InlineClient(Path unixSocket) throws IOException {
        SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(unixSocket));
        in = new BufferedInputStream(Channels.newInputStream(channel));
        out = Channels.newOutputStream(channel);
    }

    String call(String command) throws IOException {
        return String.valueOf(pipeline(List.of(command)).getFirst());
    }

    List<Object> pipeline(List<String> commands) throws IOException {
        send(commands);
        List<Object> replies = new ArrayList<>();
        while (replies.size() < commands.size()) {
            replies.add(read());
        }
        return replies;
    }

    void send(List<String> commands) throws IOException {
        out.write((String.join("\r\n", commands) + "\r\n").getBytes(ISO_8859_1));
    }

    boolean hasReply() throws IOException {
        return in.available() > 0;
    }

    Object read() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int b = in.read(); b != '\r'; b = in.read()) {
            if (b < 0) {
                throw new EOFException();
            }
            line.append((char) b);
        }
        in.skipNBytes(1);
        if (line.charAt(0) != '$' && line.charAt(0) != '*') {
            return line.toString();
        }
        int length = Integer.parseInt(line.substring(1));
        if (length < 0) {
            return "(nil)";
        } else if (line.charAt(0) == '$') {
            return new String(in.readNBytes(length + 2), 0, length, ISO_8859_1);
        }
        List<Object> elements = new ArrayList<>();
        while (elements.size() < length) {
            elements.add(read());
        }
        return elements;
    }

    /**
     * Every live key of the first databases, with its value and deadline. Leaves database 0
     * selected.
     */
    Map<String, List<Object>> state() throws IOException {
        Map<String, List<Object>> state = new TreeMap<>();
        for (int db = 2; db >= 0; db--) {
            for (Object key : (List<?>) pipeline(List.of("SELECT " + db, "KEYS *")).getLast()) {
                state.put(db + "/" + key, valueAndDeadline(key));
            }
        }
        return state;
    }

    /** Hashes and sets are sorted, since their order differs from one server to the next. */
    private List<Object> valueAndDeadline(Object key) throws IOException {
        List<Object> facts = pipeline(List.of("TYPE " + key, "GET " + key, "PEXPIRETIME " + key));
        Object value =
                switch (facts.getFirst().toString()) {
                    case "+hash" -> fields(key);
                    case "+list" -> strings("LRANGE " + key + " 0 -1");
                    case "+set" -> new TreeSet<>(strings("SMEMBERS " + key));
                    case "+zset" ->
                            Map.entry("scores", strings("ZRANGE " + key + " 0 -1 WITHSCORES"));
                    case "+stream" -> stream(key);
                    default -> facts.get(1);
                };
        return List.of(value, facts.getLast());
    }

    private Map<String, String> fields(Object key) throws IOException {
        List<String> words = strings("HGETALL " + key);
        Map<String, String> fields = new TreeMap<>();
        for (int i = 0; i < words.size(); i += 2) {
            String deadline = call("HPEXPIRETIME " + key + " FIELDS 1 " + words.get(i));
            fields.put(words.get(i), words.get(i + 1) + " " + deadline);
        }
        return fields;
    }

    /** All but the number of pages, which a restart may change. */
    private String stream(Object key) throws IOException {
        return call("XINFO STREAM " + key + " FULL COUNT 0").replaceAll("radix[^:]*:\\d+", "");
    }

    private List<String> strings(String command) throws IOException {
        return ((List<?>) pipeline(List.of(command)).getFirst())
                .stream().map(Object::toString).toList();
    }

    interface Condition {
        boolean holds() throws IOException;
    }

    /** Repeats a command until its reply holds some text. */
    void await(String command, String text) throws IOException {
        awaitThat(command + " gives " + text, () -> call(command).contains(text));
    }

    static void awaitThat(String what, Condition condition) throws IOException {
        for (int tries = 0; !condition.holds(); tries++) {
            if (tries == 30_000) {
                throw new AssertionError("gave up waiting until " + what);
            }
            LockSupport.parkNanos(2_000_000);
        }
    }

    void awaitRewrite() throws IOException {
        await("INFO persistence", "aof_rewrite_in_progress:0\r\naof_rewrite_scheduled:0");
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
