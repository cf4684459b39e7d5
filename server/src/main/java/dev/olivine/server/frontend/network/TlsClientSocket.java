package dev.olivine.server.frontend.network;

import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NEED_TASK;
import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NEED_WRAP;
import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NOT_HANDSHAKING;

import dev.olivine.server.engine.memory.ClientMemoryAccount;
import dev.olivine.server.security.tls.TlsService;

import org.jspecify.annotations.Nullable;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.security.cert.X509Certificate;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;

import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;

/**
 * TLS over a TCP connection.
 *
 * <p>An {@code SSLSocket} would not keep {@link ClientSocket}'s promise: its close waits for a
 * stalled write, and the end of its input can end its output. It also does its handshake on the
 * caller's thread. So this moves the bytes between an engine and the socket, and closes only the
 * socket.
 */
final class TlsClientSocket extends TcpClientSocket {
    /** What an engine with its session and ciphers takes of the heap. */
    private static final int ENGINE_BYTES = 12 * 1024;

    private static final int FIRST_READ_BYTES = 2048;

    private final TlsService tls;
    private final SSLEngine engine;
    private final InputStream rawIn;
    private final OutputStream rawOut;
    private final Input input = new Input();
    private final Output output = new Output();
    private @Nullable ClientMemoryAccount account;

    TlsClientSocket(Socket socket, TlsService tls) throws IOException {
        super(socket);
        this.tls = tls;
        this.engine = tls.newServerEngine();
        this.rawIn = socket.getInputStream();
        this.rawOut = socket.getOutputStream();
    }

    @Override
    public Optional<X509Certificate> handshake(ClientMemoryAccount account) throws IOException {
        this.account = account;
        if (!account.reserve(ENGINE_BYTES)) {
            throw new SocketException("there is no memory for a handshake");
        }
        try {
            negotiate();
        } catch (SSLException e) {
            // The alert says why. A close with input unread could destroy it on its way.
            shutdownOutput();
            rawIn.transferTo(OutputStream.nullOutputStream());
            throw e;
        }
        try {
            return Optional.of((X509Certificate) engine.getSession().getPeerCertificates()[0]);
        } catch (SSLPeerUnverifiedException e) {
            return Optional.empty();
        }
    }

    @Override
    public void turnAway(byte[] reply) {
        // It could be read only after a handshake.
    }

    @Override
    public InputStream input() {
        return input;
    }

    @Override
    public OutputStream output() {
        return output;
    }

    @Override
    public void shutdownOutput() throws IOException {
        engine.closeOutbound();
        output.sendPending();
        super.shutdownOutput();
    }

    private void negotiate() throws IOException {
        engine.beginHandshake();
        while (engine.getHandshakeStatus() != NOT_HANDSHAKING) {
            if (engine.getHandshakeStatus() == NEED_TASK) {
                tls.runHandshakeTask(this::runTask);
            } else if (engine.getHandshakeStatus() == NEED_WRAP) {
                output.sendPending();
            } else if (!input.unwrap(input.plain) && !input.receive()) {
                throw new EOFException("the client left during the TLS handshake");
            }
            if (isClosed()) {
                throw new SocketException("closed during the TLS handshake");
            }
        }
    }

    private void runTask() {
        Runnable task = isClosed() ? null : engine.getDelegatedTask();
        if (task != null) {
            task.run();
        }
    }

    /** Replaces a buffer with an empty one, and accounts for the difference. */
    private ByteBuffer enlarge(ByteBuffer old, int capacity) {
        Objects.requireNonNull(account).charge((long) capacity - old.capacity());
        return ByteBuffer.allocate(capacity);
    }

    /** Its readers take turns, by {@link ConnectionInput}'s lock. */
    private final class Input extends InputStream {
        /** Records that have arrived. */
        private ByteBuffer sealed = ByteBuffer.allocate(0);

        /** The rest of a record that did not fit where the reader wanted it. */
        private ByteBuffer plain = ByteBuffer.allocate(0);

        private volatile int buffered;

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            ByteBuffer target = ByteBuffer.wrap(bytes, offset, length);
            while (target.hasRemaining()) {
                if (plain.hasRemaining()) {
                    int count = Math.min(plain.remaining(), target.remaining());
                    plain.get(bytes, target.position(), count);
                    target.position(target.position() + count);
                } else if (unwrap(target)) {
                    answer();
                } else if (target.position() > offset) {
                    break;
                } else if (!receive()) {
                    return -1;
                }
            }
            buffered = plain.remaining() + sealed.remaining();
            return target.position() - offset;
        }

        /** Counts a record's overhead too. */
        @Override
        public int available() throws IOException {
            return buffered + rawIn.available();
        }

        /** Opens one record. Returns false if no whole one is here. */
        boolean unwrap(ByteBuffer target) throws SSLException {
            if (!sealed.hasRemaining()) {
                return false;
            }
            SSLEngineResult result = engine.unwrap(sealed, target);
            if (result.getStatus() == SSLEngineResult.Status.BUFFER_OVERFLOW) {
                // Nothing is compressed, so a record is never smaller than its content.
                if (plain.capacity() < sealed.capacity()) {
                    plain = enlarge(plain, sealed.capacity());
                }
                result = engine.unwrap(sealed, plain.clear());
                plain.flip();
            }
            return result.getStatus() == SSLEngineResult.Status.OK;
        }

        /** Waits for more bytes. Returns false at the end of the input. */
        boolean receive() throws IOException {
            if (engine.isInboundDone()) {
                return false;
            }
            buffered = 0;
            int most = engine.getSession().getPacketBufferSize();
            if (sealed.limit() == sealed.capacity() && sealed.capacity() < most) {
                int capacity = sealed.capacity() == 0 ? FIRST_READ_BYTES : most;
                sealed = enlarge(sealed, capacity).put(sealed);
            } else if (!sealed.compact().hasRemaining()) {
                throw new SSLException("a record is too large");
            }
            int count = 0;
            try {
                count = rawIn.read(sealed.array(), sealed.position(), sealed.remaining());
            } finally {
                sealed.position(sealed.position() + Math.max(count, 0)).flip();
            }
            return count >= 0;
        }

        /** Deals with a record that was not data, such as TLS 1.3's call for new keys. */
        private void answer() throws IOException {
            SSLEngineResult.HandshakeStatus status = engine.getHandshakeStatus();
            if (status == NEED_WRAP) {
                output.sendPending();
            } else if (status == NEED_TASK && engine.getSession().getProtocol().equals("TLSv1.3")) {
                runTask();
                answer();
            } else if (status == NEED_TASK) {
                close();
                throw new SSLException("the client asked to renegotiate");
            }
        }

        @Override
        public void close() throws IOException {
            TlsClientSocket.this.close();
        }
    }

    private final class Output extends OutputStream {
        /** Held from a record's sealing to its sending, since records are numbered. */
        private final ReentrantLock lock = new ReentrantLock();

        private ByteBuffer sealed = ByteBuffer.allocate(0);

        @Override
        public void write(int b) throws IOException {
            write(new byte[] {(byte) b}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            ByteBuffer source = ByteBuffer.wrap(bytes, offset, length);
            while (source.hasRemaining()) {
                if (!send(source)) {
                    throw new SocketException("the TLS connection is closed");
                }
            }
        }

        /** Sends what the engine has to say of its own. */
        void sendPending() throws IOException {
            boolean sent = true;
            while (sent && engine.getHandshakeStatus() == NEED_WRAP) {
                sent = send(ByteBuffer.allocate(0));
            }
        }

        /** Sends one record. Returns false if the engine made none. */
        private boolean send(ByteBuffer source) throws IOException {
            lock.lock();
            try {
                SSLEngineResult result = engine.wrap(source, sealed.clear());
                if (result.getStatus() == SSLEngineResult.Status.BUFFER_OVERFLOW) {
                    sealed = enlarge(sealed, engine.getSession().getPacketBufferSize());
                    engine.wrap(source, sealed);
                }
                rawOut.write(sealed.array(), 0, sealed.position());
                return sealed.position() > 0;
            } finally {
                lock.unlock();
            }
        }

        @Override
        public void close() throws IOException {
            TlsClientSocket.this.close();
        }
    }
}
