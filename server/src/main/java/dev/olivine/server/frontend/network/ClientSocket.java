package dev.olivine.server.frontend.network;

import dev.olivine.server.engine.memory.ClientMemoryAccount;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.security.cert.X509Certificate;
import java.util.Optional;

/**
 * One client's socket: TCP, TLS or Unix. One thread may read while another writes. Any thread may
 * close it, shut down its input or ask what is available, and those calls never wait for the reader
 * or the writer.
 */
public interface ClientSocket extends Closeable {
    /**
     * Performs any handshake, on the client's own thread, before the first request is read.
     *
     * @return the client's verified certificate, if it presented one
     */
    default Optional<X509Certificate> handshake(ClientMemoryAccount account) throws IOException {
        return Optional.empty();
    }

    /**
     * Sends an error to a client that will not be served, if that is possible without a handshake.
     */
    default void sendRejection(byte[] reply) throws IOException {
        output().write(reply);
    }

    InputStream input() throws IOException;

    /** Returns whether a read is sure not to wait when the input says that bytes are available. */
    default boolean availableMeansReadable() {
        return true;
    }

    OutputStream output() throws IOException;

    void shutdownInput() throws IOException;

    void shutdownOutput() throws IOException;

    /** Returns the heap that it takes while idle, beyond what a plain socket does. */
    default int idleBytes() {
        return 0;
    }

    SocketAddress remoteAddress();

    /** Returns whether it comes over TCP from an address other than loopback. */
    default boolean isRemote() {
        return remoteAddress() instanceof InetSocketAddress remote
                && !remote.getAddress().isLoopbackAddress();
    }

    SocketAddress localAddress();
}
