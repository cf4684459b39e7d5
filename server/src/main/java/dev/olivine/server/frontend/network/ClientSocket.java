package dev.olivine.server.frontend.network;

import dev.olivine.server.engine.memory.ClientMemoryAccount;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketAddress;
import java.security.cert.X509Certificate;
import java.util.Optional;

/**
 * What carries one client's bytes. One thread may read while another writes, and any thread may
 * close it, shut its input or ask what is available without ever waiting for those two.
 */
public interface ClientSocket extends Closeable {
    /**
     * Does what must come before the first request, on the client's own thread.
     *
     * @return the certificate that the client proved to be its own
     */
    default Optional<X509Certificate> handshake(ClientMemoryAccount account) throws IOException {
        return Optional.empty();
    }

    /** Tells a client that will get no thread why not, if that can be done at once. */
    default void turnAway(byte[] reply) throws IOException {
        output().write(reply);
    }

    InputStream input() throws IOException;

    OutputStream output() throws IOException;

    void shutdownInput() throws IOException;

    void shutdownOutput() throws IOException;

    SocketAddress remoteAddress();

    SocketAddress localAddress();
}
