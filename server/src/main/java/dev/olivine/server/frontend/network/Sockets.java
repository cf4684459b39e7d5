package dev.olivine.server.frontend.network;

import jdk.net.ExtendedSocketOptions;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.Closeable;
import java.io.IOException;
import java.net.Socket;

/** Setting sockets up and closing them. */
final class Sockets {
    private static final Logger LOG = LoggerFactory.getLogger(Sockets.class);
    private static final int KEEPALIVE_PROBES = 3;

    /** The largest keepalive time that Linux accepts. */
    private static final int MAX_KEEPALIVE_SECONDS = 32_767;

    private Sockets() {}

    /**
     * Sets a client socket's options. As in Redis, a dead peer is dropped after twice the keepalive
     * time.
     */
    static void configure(Socket socket, int keepaliveSeconds) throws IOException {
        socket.setTcpNoDelay(true);
        if (keepaliveSeconds > 0) {
            int seconds = Math.min(keepaliveSeconds, MAX_KEEPALIVE_SECONDS);
            socket.setKeepAlive(true);
            socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, seconds);
            socket.setOption(
                    ExtendedSocketOptions.TCP_KEEPINTERVAL,
                    Math.max(seconds / KEEPALIVE_PROBES, 1));
            socket.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, KEEPALIVE_PROBES);
        }
    }

    /**
     * Closes a socket or one direction of it. A failure is only logged, since nothing more can be
     * done about it.
     */
    static void close(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            LOG.debug("Closing a socket failed", e);
        }
    }
}
