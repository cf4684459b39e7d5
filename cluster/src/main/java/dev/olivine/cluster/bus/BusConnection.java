package dev.olivine.cluster.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.List;

/**
 * One connection. Nothing on it has a timeout of its own: the {@link ClusterBus} closes a line that
 * is past its deadline, which also ends a write that has stalled.
 */
final class BusConnection implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(BusConnection.class);
    private static final int BUFFER_BYTES = 64 * 1024;
    private static final List<CallType> TOPICS = List.of(CallType.values());

    /** Beneath any TLS, whose own closing would wait for a stalled write. */
    private final Socket plain;

    private DataInputStream in = new DataInputStream(InputStream.nullInputStream());
    private DataOutputStream out = new DataOutputStream(OutputStream.nullOutputStream());
    private volatile long deadlineNanos;

    BusConnection(Socket plain, Duration patience) {
        this.plain = plain;
        allow(patience);
    }

    /** Takes the connected socket, or the TLS on top of it. */
    void speakOver(Socket socket) throws IOException {
        plain.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream(), BUFFER_BYTES));
        out =
                new DataOutputStream(
                        new BufferedOutputStream(socket.getOutputStream(), BUFFER_BYTES));
    }

    void allow(Duration patience) {
        deadlineNanos = System.nanoTime() + patience.toNanos();
    }

    boolean isOverdue() {
        return System.nanoTime() - deadlineNanos > 0;
    }

    boolean isClosed() {
        return plain.isClosed();
    }

    @SuppressWarnings("EnumOrdinal")
    void send(BusFrame frame) throws IOException {
        out.writeByte(frame.topic().ordinal());
        out.writeShort(frame.group());
        out.writeInt(frame.body().length);
        out.write(frame.body());
        out.flush();
    }

    void refuse(String reason) throws IOException {
        send(new BusFrame(CallType.REFUSAL, reason.getBytes(UTF_8)));
    }

    BusFrame receive(int maxBytes) throws IOException {
        int topic = in.readUnsignedByte();
        if (topic >= TOPICS.size()) {
            throw new IOException("it is no node, or tls-cluster differs");
        }
        int group = in.readUnsignedShort();
        int length = in.readInt();
        if (length < 0 || length > maxBytes) {
            throw new IOException(
                    "it sent a frame of " + Integer.toUnsignedString(length) + " bytes");
        }
        byte[] body = new byte[length];
        in.readFully(body);
        return new BusFrame(TOPICS.get(topic), group, body);
    }

    /** Sends a call, and returns the body of its answer. */
    byte[] ask(BusFrame call, int maxBytes) throws IOException {
        send(call);
        BusFrame answer = receive(maxBytes);
        if (answer.topic() == CallType.REFUSAL) {
            throw new CallRefusedException(new String(answer.body(), UTF_8));
        }
        return answer.body();
    }

    @Override
    public void close() {
        try {
            plain.close();
        } catch (IOException e) {
            LOG.debug("Closing a socket failed", e);
        }
    }
}
