package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.protocol.ProtocolException;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A replica that a test plays by hand. */
final class FakeReplica implements AutoCloseable {
    private final Socket socket = new Socket();
    private final InputStream in;
    private final RequestReader reader = RequestReader.forLog();

    /** The replication id that the primary has given. */
    String id = "?";

    /** How much of the stream has been read. */
    long offset = -1;

    /** Connects, and sends REPLCONF with each of some options. */
    FakeReplica(TestServer primary, String... options) throws IOException {
        socket.setReceiveBufferSize(16 * 1024);
        socket.connect(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), primary.server.port()));
        socket.setSoTimeout(60_000);
        socket.setTcpNoDelay(true);
        in = new BufferedInputStream(socket.getInputStream());
        for (String option : options) {
            assertThat(ask("REPLCONF " + option)).isEqualTo("+OK");
        }
    }

    /** Returns a replica that has had a full sync, and has acknowledged it. */
    static FakeReplica following(TestServer primary, String... options) throws IOException {
        FakeReplica replica = new FakeReplica(primary, options);
        assertThat(replica.psync("?", -1)).startsWith("+FULLRESYNC");
        replica.acknowledge();
        primary.client.await("INFO replication", "state=online");
        return replica;
    }

    /** Returns the first line of the answer, and passes over a snapshot if one follows. */
    String psync(String knownId, long knownOffset) throws IOException {
        String answer = ask("PSYNC " + knownId + " " + (knownOffset < 0 ? -1 : knownOffset + 1));
        String[] words = answer.split(" ", -1);
        if (words[0].equals("+FULLRESYNC")) {
            id = words[1];
            offset = Long.parseLong(words[2]);
            in.skipNBytes(Long.parseLong(readLine().substring(1)));
        } else if (words[0].equals("+CONTINUE")) {
            id = words.length > 1 ? words[1] : knownId;
            offset = knownOffset;
        }
        return answer;
    }

    void acknowledge() throws IOException {
        send("REPLCONF ACK " + offset);
    }

    void send(String command) throws IOException {
        socket.getOutputStream().write((command + "\r\n").getBytes(ISO_8859_1));
    }

    /** Returns the stream's next commands, without pings, and with long words cut short. */
    List<String> read(int count) throws IOException {
        List<String> commands = new ArrayList<>();
        while (commands.size() < count) {
            String command = next();
            if (!command.equals("PING")) {
                commands.add(command);
            }
        }
        return commands;
    }

    String next() throws IOException {
        try {
            Request request = reader.next();
            for (; request == null; request = reader.next()) {
                if (reader.fill(in) < 0) {
                    throw new EOFException("the primary hung up");
                }
            }
            offset += request.size();
            Request whole = request;
            return IntStream.range(0, whole.count())
                    .mapToObj(i -> whole.text(i, 20))
                    .collect(Collectors.joining(" "));
        } catch (ProtocolException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private String ask(String command) throws IOException {
        send(command);
        return readLine();
    }

    /** Waits for the answer, or for an empty line that says that it is yet to come. */
    void awaitAnyByte() throws IOException {
        in.mark(1);
        var _ = in.read();
        in.reset();
    }

    String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n' || line.isEmpty(); next = in.read()) {
            if (next < 0) {
                throw new EOFException("the primary hung up");
            } else if (next != '\r' && next != '\n') {
                line.append((char) next);
            }
        }
        return line.toString();
    }
}
