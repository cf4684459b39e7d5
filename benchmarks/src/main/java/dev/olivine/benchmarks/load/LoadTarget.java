package dev.olivine.benchmarks.load;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;

import javax.net.ssl.SSLContext;

/** A port of this machine, and the TLS that it speaks, if any. */
public record LoadTarget(int port, @Nullable SSLContext tls) {
    public LoadTarget(int port) {
        this(port, null);
    }

    Transport connect() throws IOException {
        SocketChannel channel =
                SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        try {
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
            Transport transport =
                    tls == null ? new Transport(channel) : new TlsTransport(channel, tls);
            channel.configureBlocking(false);
            return transport;
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }
}
