package dev.olivine.server.replication.replica;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.protocol.Request;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.Endpoint;
import dev.olivine.server.security.SourceAddress;
import dev.olivine.server.security.tls.TlsService;
import dev.olivine.server.session.ServerCounters;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.Closeable;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;

/** One connection to a primary. One thread reads it. Any may write to it, or close it. */
final class PrimarySocket implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(PrimarySocket.class);
    private static final int MAX_LINE_BYTES = 4096;

    private final Socket socket = new Socket();
    private final Settings settings;
    private final ServerCounters counters;
    private final ReplicationProgress progress;
    private final AtomicLong receivedBytes = new AtomicLong();
    private final AtomicLong sentBytes = new AtomicLong();
    private InputStream in = InputStream.nullInputStream();
    private ByteBuffer unread = ByteBuffer.allocate(0);
    private OutputStream out = OutputStream.nullOutputStream();

    PrimarySocket(LinkServices services, ReplicationProgress progress) {
        this.settings = services.settings();
        this.counters = services.counters();
        this.progress = progress;
    }

    void connect(Endpoint primary, TlsService tls) throws IOException {
        SourceAddress.bind(socket, settings);
        try {
            socket.connect(new InetSocketAddress(primary.host(), primary.port()), timeoutMillis());
        } catch (UnknownHostException e) {
            throw new IOException("its name cannot be resolved", e);
        }
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(timeoutMillis());
        Socket secured = tls.secureForReplication(socket, primary.host());
        in = new Watched(secured.getInputStream());
        out = secured.getOutputStream();
    }

    /**
     * Adds what to check to the failure of a handshake, if TLS may be its cause. A server that is
     * spoken to in the wrong way does not say so: it closes the connection, or stays silent.
     */
    IOException withTlsAdvice(IOException failure) {
        if (!socket.isConnected() || receivedBytes() > 0) {
            return failure;
        }
        String advice =
                settings.get(SettingCatalog.TLS.replication)
                        ? "check that its port takes TLS, and that each end trusts the authority of"
                                + " the other's certificate"
                        : "if its port takes TLS, set tls-replication yes";
        return new IOException(DataException.describe(failure) + "; " + advice, failure);
    }

    /** Returns a stream that never ends: the loss of the primary is an exception. */
    InputStream input() {
        return in;
    }

    /** Has the latest bytes that were read be read again. */
    void unread(byte[] bytes) {
        unread = ByteBuffer.wrap(bytes);
    }

    /** Sends a command whose reply is one line, and returns that with its type's character. */
    String ask(String... words) throws IOException {
        send(words);
        return readLine();
    }

    void send(String... words) throws IOException {
        Request request =
                Request.of(Arrays.stream(words).map(word -> word.getBytes(UTF_8)).toList());
        write(request.data(), request.start(), request.size());
    }

    /** Tells the primary that we are there, without acknowledging anything. */
    void sendKeepAlive() throws IOException {
        write("\n".getBytes(ISO_8859_1), 0, 1);
    }

    /** Reads a line, past the empty ones that a primary sends while it prepares a snapshot. */
    String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n' || line.isEmpty(); next = in.read()) {
            if (line.length() == MAX_LINE_BYTES) {
                throw new IOException("it does not speak Redis's protocol");
            } else if (next != '\r' && next != '\n') {
                line.append((char) next);
            }
        }
        return line.toString();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    void closeQuietly() {
        try {
            close();
        } catch (IOException e) {
            LOG.debug("Cannot close the link to the primary", e);
        }
    }

    SocketAddress remoteAddress() {
        return socket.getRemoteSocketAddress();
    }

    SocketAddress localAddress() {
        return socket.getLocalSocketAddress();
    }

    long receivedBytes() {
        return receivedBytes.get();
    }

    long sentBytes() {
        return sentBytes.get();
    }

    private synchronized void write(byte[] bytes, int offset, int length) throws IOException {
        out.write(bytes, offset, length);
        sentBytes.addAndGet(length);
    }

    private int timeoutMillis() {
        return Math.clamp(
                settings.get(SettingCatalog.REPLICA.timeout) * 1000L, 1, Integer.MAX_VALUE);
    }

    private final class Watched extends FilterInputStream {
        Watched(InputStream in) {
            super(in);
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            if (unread.hasRemaining()) {
                int count = Math.min(length, unread.remaining());
                unread.get(bytes, offset, count);
                return count;
            }
            socket.setSoTimeout(timeoutMillis());
            try {
                int count = super.read(bytes, offset, length);
                if (count < 0) {
                    throw new EOFException("it closed the connection");
                }
                progress.heardAt = System.nanoTime();
                receivedBytes.addAndGet(count);
                counters.of(ServerCounters.Counter.TOTAL_NET_INPUT_BYTES).add(count);
                counters.of(ServerCounters.Counter.TOTAL_NET_REPL_INPUT_BYTES).add(count);
                return count;
            } catch (SocketTimeoutException e) {
                throw new IOException("it was silent for longer than repl-timeout", e);
            }
        }
    }
}
