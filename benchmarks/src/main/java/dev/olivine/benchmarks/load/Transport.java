package dev.olivine.benchmarks.load;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** A socket that never blocks. */
sealed class Transport permits TlsTransport {
    final SocketChannel channel;

    Transport(SocketChannel channel) {
        this.channel = channel;
    }

    /** Sends as much as the socket takes, and returns whether that was all. */
    boolean write(ByteBuffer bytes) throws IOException {
        if (bytes.hasRemaining()) {
            channel.write(bytes);
        }
        return !bytes.hasRemaining();
    }

    /** Adds what has arrived to the buffer. */
    void read(ByteBuffer target) throws IOException {
        if (channel.read(target) < 0) {
            throw new EOFException("the server closed a connection");
        }
    }
}
