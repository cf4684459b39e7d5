package dev.olivine.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.protocol.ProtocolException;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestLimits;
import dev.olivine.protocol.RequestReader;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A primary that a test plays by hand, a connection at a time. Strings stand for bytes. */
final class FakePrimary implements AutoCloseable {
    static final String HISTORY = "a1".repeat(20);
    static final long START_OFFSET = 1000;
    private static final int PATIENCE_MILLIS = 60_000;

    private final ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    private Socket link = new Socket();
    private RequestReader reader = RequestReader.forLog();

    /** The end of what has been streamed. */
    long offset = START_OFFSET;

    FakePrimary() throws IOException {
        listener.setSoTimeout(PATIENCE_MILLIS);
    }

    /** The snapshot of a server that has run some commands. */
    static String snapshotAfter(List<String> commands) throws IOException {
        try (TestServer source = new TestServer(new MemoryDisk(1))) {
            source.client.pipeline(commands);
            return snapshotOf(source);
        }
    }

    static String snapshotOf(TestServer source) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), source.server.port())) {
            socket.getOutputStream().write("REPLCONF rdb-only 1\r\nSYNC\r\n".getBytes(ISO_8859_1));
            return new String(socket.getInputStream().readAllBytes(), ISO_8859_1)
                    .split("\r\n", 3)[2];
        }
    }

    int port() {
        return listener.getLocalPort();
    }

    String replicaOf() {
        return "REPLICAOF 127.0.0.1 " + port();
    }

    /** Takes the next connection, agrees to everything up to PSYNC, and returns that. */
    String accept() throws IOException {
        link.close();
        link = listener.accept();
        link.setSoTimeout(PATIENCE_MILLIS);
        link.setTcpNoDelay(true);
        reader = RequestReader.forClient(RequestLimits.NONE, MemoryAllowance.UNLIMITED);
        String request = read();
        for (; !request.startsWith("PSYNC"); request = read()) {
            write("+OK\r\n");
        }
        return request;
    }

    void beginFullSync() throws IOException {
        offset = START_OFFSET;
        write("\n+FULLRESYNC " + HISTORY + " " + offset + "\r\n\n\n");
    }

    void sendSnapshot(String snapshot) throws IOException {
        beginFullSync();
        write("$" + snapshot.length() + "\r\n" + snapshot);
    }

    /** Has a server follow, and returns once its link is up. */
    void lead(InlineClient replica, String snapshot) throws IOException {
        replica.call(replicaOf());
        accept();
        sendSnapshot(snapshot);
        replica.await("ROLE", "connected");
    }

    /** Sends commands whose words have spaces between. */
    void stream(String... commands) throws IOException {
        StringBuilder bytes = new StringBuilder();
        for (String command : commands) {
            Request request = Request.of(command.split(" ", -1));
            bytes.append(new String(request.data(), request.start(), request.size(), ISO_8859_1));
        }
        offset += bytes.length();
        write(bytes.toString());
    }

    /** Streams commands, and waits until they are acknowledged. */
    void replicate(String... commands) throws IOException {
        stream(commands);
        stream("REPLCONF GETACK *");
        awaitMessage("ACK " + offset);
    }

    /** Returns the replica's next message that holds some text. */
    String awaitMessage(String text) throws IOException {
        String message = read();
        for (int others = 0; !message.contains(text); others++) {
            if (others == 60) {
                throw new AssertionError("the replica says " + message + ", and never " + text);
            }
            message = read();
        }
        return message;
    }

    void write(String bytes) throws IOException {
        link.getOutputStream().write(bytes.getBytes(ISO_8859_1));
    }

    /** Ends the stream. All that was sent still arrives. */
    void hangUp() throws IOException {
        link.shutdownOutput();
    }

    @Override
    public void close() throws IOException {
        try (listener) {
            link.close();
        }
    }

    private String read() throws IOException {
        try {
            for (Request request = reader.next(); ; request = reader.next()) {
                if (request != null) {
                    Request whole = request;
                    return IntStream.range(0, whole.count())
                            .mapToObj(i -> whole.text(i, 100))
                            .collect(Collectors.joining(" "));
                } else if (reader.fill(link.getInputStream()) < 0) {
                    throw new EOFException("the replica hung up");
                }
            }
        } catch (ProtocolException e) {
            throw new AssertionError(e);
        }
    }
}
