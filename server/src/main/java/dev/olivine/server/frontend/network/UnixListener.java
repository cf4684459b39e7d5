package dev.olivine.server.frontend.network;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.olivine.persistence.disk.DataException;

import java.io.Closeable;
import java.io.IOException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.GroupPrincipal;
import java.nio.file.attribute.UserPrincipalNotFoundException;

/** Listens on a Unix socket, and deletes the socket's file when it is closed. */
final class UnixListener implements Closeable {
    private static final int FILE_TYPE_MASK = 0xF000;
    private static final int SOCKET_FILE = 0xC000;

    private final Path file;
    private final UnixDomainSocketAddress address;
    private final ServerSocketChannel channel;
    private boolean bound;

    /**
     * Binds.
     *
     * @param mode the file's permissions, or 0 to leave them to the umask
     * @param group the file's group, or empty to leave it
     */
    UnixListener(Path file, int mode, String group, int backlog) throws IOException {
        this.file = file;
        this.address = UnixDomainSocketAddress.of(file);
        this.channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            GroupPrincipal owners = group.isEmpty() ? null : lookUp(group);
            removeStale();
            channel.bind(address, backlog);
            bound = true;
            if (owners != null) {
                Files.setAttribute(file, "posix:group", owners);
            }
            if (mode != 0) {
                Files.setAttribute(file, "unix:mode", mode);
            }
            if (owners != null || mode != 0) {
                dropEarlyClients();
            }
        } catch (IOException e) {
            Sockets.close(this);
            throw new IOException(
                    "Cannot listen on %s: %s. Check the setting unixsocket."
                            .formatted(file, DataException.describe(e)),
                    e);
        }
    }

    ClientSocket accept() throws IOException {
        return new UnixClientSocket(channel.accept(), address);
    }

    @Override
    public void close() throws IOException {
        // Delete the file first: once the channel is closed, another server may replace the file.
        try (channel) {
            if (bound) {
                bound = false;
                Files.deleteIfExists(file);
            }
        }
    }

    private GroupPrincipal lookUp(String group) throws IOException {
        try {
            return file.getFileSystem()
                    .getUserPrincipalLookupService()
                    .lookupPrincipalByGroupName(group);
        } catch (UserPrincipalNotFoundException e) {
            throw new IOException("unixsocketgroup names no group", e);
        }
    }

    /**
     * Deletes a socket file that a killed server left behind. Any other file at the path is an
     * error.
     */
    private void removeStale() throws IOException {
        if (!Files.exists(file, NOFOLLOW_LINKS)) {
            return;
        }
        int mode = (Integer) Files.getAttribute(file, "unix:mode", NOFOLLOW_LINKS);
        if ((mode & FILE_TYPE_MASK) != SOCKET_FILE) {
            throw new IOException("it exists, and is not a socket");
        }
        try (SocketChannel probe = SocketChannel.open(StandardProtocolFamily.UNIX)) {
            probe.configureBlocking(false);
            probe.connect(address);
        } catch (ConnectException e) {
            Files.delete(file);
            return;
        }
        throw new IOException("another server is listening there");
    }

    /**
     * Closes the clients that connected before the file had its permissions. Java binds and listens
     * in one step, so they cannot be kept out.
     */
    private void dropEarlyClients() throws IOException {
        channel.configureBlocking(false);
        for (SocketChannel early = channel.accept(); early != null; early = channel.accept()) {
            early.close();
        }
        channel.configureBlocking(true);
    }
}
