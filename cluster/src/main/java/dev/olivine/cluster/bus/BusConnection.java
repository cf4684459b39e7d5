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
 * One connection between two nodes. Its reads and writes have no timeouts: the {@link ClusterBus}
 * closes a connection that is past its deadline, which also ends a write that has stalled.
 */
final class BusConnection implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(BusConnection.class);
    private static final int BUFFER_BYTES = 64 * 1024;
    private static final List<CallType> CALL_TYPES = List.of(CallType.values());

    /** The socket beneath any TLS. Closing the TLS socket would wait for a stalled write. */
    private final Socket plain;

    private DataInputStream in = new DataInputStream(InputStream.nullInputStream());
    private DataOutputStream out = new DataOutputStream(OutputStream.nullOutputStream());
    private volatile long deadlineNanos;

    BusConnection(Socket plain, Duration timeout) {
        this.plain = plain;
        setTimeout(timeout);
    }

    /** Starts to read and write on the connected socket, or on the TLS socket above it. */
    void useSocket(Socket socket) throws IOException {
        plain.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream(), BUFFER_BYTES));
        out =
                new DataOutputStream(
                        new BufferedOutputStream(socket.getOutputStream(), BUFFER_BYTES));
    }

    void setTimeout(Duration timeout) {
        deadlineNanos = System.nanoTime() + timeout.toNanos();
    }

    boolean isOverdue() {
        return System.nanoTime() - deadlineNanos > 0;
    }

    boolean isClosed() {
        return plain.isClosed();
    }

    @SuppressWarnings("EnumOrdinal")
    void send(BusFrame frame) throws IOException {
        out.writeByte(frame.type().ordinal());
        out.writeShort(frame.group());
        out.writeInt(frame.body().length);
        out.write(frame.body());
        out.flush();
    }

    void refuse(String reason) throws IOException {
        send(new BusFrame(CallType.REFUSAL, reason.getBytes(UTF_8)));
    }

    BusFrame receive(int maxBytes) throws IOException {
        int type = in.readUnsignedByte();
        if (type >= CALL_TYPES.size()) {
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
        return new BusFrame(CALL_TYPES.get(type), group, body);
    }

    /** Sends a call, and returns the body of its answer. */
    byte[] ask(BusFrame call, int maxBytes) throws IOException {
        send(call);
        BusFrame answer = receive(maxBytes);
        if (answer.type() == CallType.REFUSAL) {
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
