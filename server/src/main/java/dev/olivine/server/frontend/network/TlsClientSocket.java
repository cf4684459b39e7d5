package dev.olivine.server.frontend.network;

import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NEED_TASK;
import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NEED_WRAP;
import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NOT_HANDSHAKING;

import com.google.errorprone.annotations.concurrent.GuardedBy;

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
 * <p>It uses an {@code SSLEngine} because an {@code SSLSocket} would break {@link ClientSocket}'s
 * contract: its close waits for a stalled write, and the end of its input can end its output. It
 * would also compute its handshake on a carrier thread. This class moves the bytes between the
 * engine and the socket, and closing it closes only the socket.
 */
final class TlsClientSocket extends TcpClientSocket {
    /** The heap that an engine uses, with its session and ciphers. */
    private static final int ENGINE_BYTES = 12 * 1024;

    private static final int FIRST_READ_BYTES = 2048;

    /** While memory is plentiful, this much of a long run of records takes one system call. */
    private static final int MAX_READ_BYTES = 64 * 1024;

    private static final int MAX_WRITE_BYTES = 128 * 1024;

    private final TlsService tls;
    private final SSLEngine engine;
    private final InputStream rawIn;
    private final OutputStream rawOut;
    private final DecryptedInput input = new DecryptedInput();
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
    public int idleBytes() {
        return ENGINE_BYTES;
    }

    @Override
    public Optional<X509Certificate> handshake(ClientMemoryAccount account) throws IOException {
        this.account = account;
        try {
            negotiate();
        } catch (SSLException e) {
            // Send the alert, then drain the input: closing with unread input could lose the alert.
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
    public void sendRejection(byte[] reply) {
        // Send nothing: the client could read the reply only after a handshake.
    }

    @Override
    public InputStream input() {
        return input;
    }

    /** The bytes may be only part of a record, or a record that has no data. */
    @Override
    public boolean availableMeansReadable() {
        return false;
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

    /** Returns an empty buffer of another size, and charges the difference to the client. */
    private ByteBuffer resize(ByteBuffer old, int capacity) {
        account().charge((long) capacity - old.capacity());
        return ByteBuffer.allocate(capacity);
    }

    private ClientMemoryAccount account() {
        return Objects.requireNonNull(account);
    }

    private int maxRecordBytes() {
        return engine.getSession().getPacketBufferSize();
    }

    /**
     * The decrypted input. {@link ConnectionInput} ensures that only one thread reads it at a time.
     */
    private final class DecryptedInput extends InputStream {
        /** The records that have been received and not yet decrypted. */
        private ByteBuffer encrypted = ByteBuffer.allocate(0);

        /** The decrypted rest of a record that did not fit in the caller's array. */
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
                    handleControlRecord();
                } else if (target.position() > offset) {
                    break;
                } else if (!receive()) {
                    return -1;
                }
            }
            buffered = plain.remaining() + encrypted.remaining();
            return target.position() - offset;
        }

        /** Returns an upper bound, because it counts encrypted bytes. */
        @Override
        public int available() throws IOException {
            return buffered + rawIn.available();
        }

        /** Decrypts one record. Returns false if no complete record is buffered. */
        boolean unwrap(ByteBuffer target) throws SSLException {
            if (!encrypted.hasRemaining()) {
                return false;
            }
            SSLEngineResult result = engine.unwrap(encrypted, target);
            if (result.getStatus() == SSLEngineResult.Status.BUFFER_OVERFLOW) {
                // Nothing is compressed, so a record is never smaller than its content.
                int capacity = Math.min(encrypted.capacity(), maxRecordBytes());
                if (plain.capacity() < capacity) {
                    plain = resize(plain, capacity);
                }
                result = engine.unwrap(encrypted, plain.clear());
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
            int capacity = nextCapacity();
            if (capacity != encrypted.capacity()) {
                encrypted = resize(encrypted, capacity).put(encrypted);
            } else if (!encrypted.compact().hasRemaining()) {
                throw new SSLException("a record is too large");
            }
            int count = 0;
            try {
                count = rawIn.read(encrypted.array(), encrypted.position(), encrypted.remaining());
            } finally {
                encrypted.position(encrypted.position() + Math.max(count, 0)).flip();
            }
            return count >= 0;
        }

        /** The buffer grows each time that a read fills it. It holds less than a record now. */
        private int nextCapacity() {
            int capacity = encrypted.capacity();
            boolean wasFilled = encrypted.limit() == capacity;
            if (capacity < maxRecordBytes()) {
                return capacity == 0 ? FIRST_READ_BYTES : wasFilled ? maxRecordBytes() : capacity;
            }
            return (wasFilled || capacity == MAX_READ_BYTES) && account().mayKeep(MAX_READ_BYTES)
                    ? MAX_READ_BYTES
                    : Math.max(maxRecordBytes(), encrypted.remaining());
        }

        /** Responds to a record that was not data, such as a TLS 1.3 key update. */
        private void handleControlRecord() throws IOException {
            SSLEngineResult.HandshakeStatus status = engine.getHandshakeStatus();
            if (status == NEED_WRAP) {
                output.sendPending();
            } else if (status == NEED_TASK && engine.getSession().getProtocol().equals("TLSv1.3")) {
                runTask();
                handleControlRecord();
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
        /**
         * Held from encrypting a record until it is sent, because records must be sent in sequence.
         */
        private final ReentrantLock lock = new ReentrantLock();

        @GuardedBy("lock")
        private ByteBuffer encrypted = ByteBuffer.allocate(0);

        @Override
        public void write(int b) throws IOException {
            write(new byte[] {(byte) b}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            ByteBuffer source = ByteBuffer.wrap(bytes, offset, length);
            boolean borrows =
                    length > maxRecordBytes()
                            && account().isPlentiful()
                            && account().reserve(MAX_WRITE_BYTES);
            ByteBuffer borrowed =
                    borrows ? ByteBuffer.wrap(account().newBuffer(MAX_WRITE_BYTES)) : null;
            try {
                while (source.hasRemaining()) {
                    if (!send(source, borrowed)) {
                        throw new SocketException("the TLS connection is closed");
                    }
                }
            } finally {
                if (borrowed != null) {
                    account().recycle(borrowed.array());
                    account().release(MAX_WRITE_BYTES);
                }
            }
        }

        /** Sends the engine's own pending records, such as handshake messages and alerts. */
        void sendPending() throws IOException {
            boolean sent = true;
            while (sent && engine.getHandshakeStatus() == NEED_WRAP) {
                sent = send(ByteBuffer.allocate(0), null);
            }
        }

        /**
         * Encrypts and sends as many records as a buffer takes: the given one, or else this
         * stream's own. Returns false if the engine produced none.
         */
        private boolean send(ByteBuffer source, @Nullable ByteBuffer borrowed) throws IOException {
            lock.lock();
            try {
                if (encrypted.capacity() < maxRecordBytes()) {
                    encrypted = resize(encrypted, maxRecordBytes());
                }
                ByteBuffer records = (borrowed == null ? encrypted : borrowed).clear();
                int produced;
                do {
                    produced = engine.wrap(source, records).bytesProduced();
                } while (produced > 0
                        && source.hasRemaining()
                        && records.remaining() >= encrypted.capacity());
                rawOut.write(records.array(), records.arrayOffset(), records.position());
                return records.position() > 0;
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
