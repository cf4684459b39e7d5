package dev.olivine.server.frontend.network;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketAddress;

/** A TCP connection. Its streams are the socket's own. */
public class TcpClientSocket implements ClientSocket {
    private final Socket socket;

    /** Kept, because asking the socket takes a system call, and CLIENT LIST asks each. */
    private final SocketAddress localAddress;

    public TcpClientSocket(Socket socket) {
        this.socket = socket;
        this.localAddress = socket.getLocalSocketAddress();
    }

    @Override
    public InputStream input() throws IOException {
        return socket.getInputStream();
    }

    @Override
    public OutputStream output() throws IOException {
        return socket.getOutputStream();
    }

    @Override
    public void shutdownInput() throws IOException {
        socket.shutdownInput();
    }

    @Override
    public void shutdownOutput() throws IOException {
        socket.shutdownOutput();
    }

    @Override
    public SocketAddress remoteAddress() {
        return socket.getRemoteSocketAddress();
    }

    @Override
    public SocketAddress localAddress() {
        return localAddress;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    final boolean isClosed() {
        return socket.isClosed();
    }
}
