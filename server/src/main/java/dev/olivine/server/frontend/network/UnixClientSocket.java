package dev.olivine.server.frontend.network;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;

/** A connection to the Unix socket. As in Redis, the socket's path is the address of both ends. */
record UnixClientSocket(SocketChannel channel, SocketAddress localAddress) implements ClientSocket {
    @Override
    public InputStream input() {
        return Channels.newInputStream(channel);
    }

    @Override
    public OutputStream output() {
        return Channels.newOutputStream(channel);
    }

    @Override
    public void shutdownInput() throws IOException {
        channel.shutdownInput();
    }

    @Override
    public void shutdownOutput() throws IOException {
        channel.shutdownOutput();
    }

    @Override
    public SocketAddress remoteAddress() {
        return localAddress;
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
