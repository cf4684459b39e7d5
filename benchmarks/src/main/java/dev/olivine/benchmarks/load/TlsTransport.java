package dev.olivine.benchmarks.load;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult.Status;

/** A socket that never blocks, under TLS. */
final class TlsTransport extends Transport {
    /** The target of a read must be at least this large, so that no record is left waiting. */
    private static final int BUFFER_BYTES = 1 << 16;

    private final SSLEngine engine;
    private final ByteBuffer incoming = ByteBuffer.allocate(BUFFER_BYTES);
    private final ByteBuffer outgoing = ByteBuffer.allocate(BUFFER_BYTES).flip();

    /** Shakes hands on a channel that still blocks. */
    TlsTransport(SocketChannel channel, SSLContext context) throws IOException {
        super(channel);
        engine = context.createSSLEngine();
        engine.setUseClientMode(true);
        engine.beginHandshake();
        ByteBuffer nothing = ByteBuffer.allocate(0);
        ByteBuffer discarded = ByteBuffer.allocate(BUFFER_BYTES);
        while (true) {
            switch (engine.getHandshakeStatus()) {
                case NEED_TASK -> engine.getDelegatedTask().run();
                case NEED_WRAP -> {
                    wrap(nothing);
                    super.write(outgoing);
                }
                case NEED_UNWRAP, NEED_UNWRAP_AGAIN -> {
                    if (!unwrap(discarded)) {
                        super.read(incoming);
                    }
                }
                case FINISHED, NOT_HANDSHAKING -> {
                    return;
                }
            }
        }
    }

    @Override
    boolean write(ByteBuffer bytes) throws IOException {
        while (super.write(outgoing)) {
            if (!bytes.hasRemaining()) {
                return true;
            }
            wrap(bytes);
        }
        return false;
    }

    @Override
    void read(ByteBuffer target) throws IOException {
        super.read(incoming);
        boolean more = true;
        while (more) {
            more = unwrap(target);
        }
    }

    private void wrap(ByteBuffer bytes) throws IOException {
        engine.wrap(bytes, outgoing.clear());
        outgoing.flip();
    }

    /** Decrypts one record, and returns false if no whole one has arrived. */
    private boolean unwrap(ByteBuffer target) throws IOException {
        Status status = engine.unwrap(incoming.flip(), target).getStatus();
        incoming.compact();
        if (status == Status.CLOSED) {
            throw new EOFException("the server closed a connection");
        }
        return status == Status.OK;
    }
}
