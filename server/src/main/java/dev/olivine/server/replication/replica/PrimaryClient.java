package dev.olivine.server.replication.replica;

import dev.olivine.server.engine.memory.ClientMemoryAccount;
import dev.olivine.server.session.ClientConnection;
import dev.olivine.server.session.ClientFlag;
import dev.olivine.server.session.ClientRegistry;
import dev.olivine.server.session.ClientSession;

import java.net.SocketAddress;
import java.util.concurrent.TimeUnit;

/** The link to a primary as CLIENT LIST shows it, and as CLIENT KILL closes it. */
final class PrimaryClient implements ClientConnection, AutoCloseable {
    private final PrimarySocket socket;
    private final ReplicationProgress progress;
    private final ClientRegistry clients;
    private final ClientSession session;
    private final long openedAtNanos = System.nanoTime();

    PrimaryClient(
            PrimarySocket socket,
            ReplicationProgress progress,
            ClientRegistry clients,
            ClientMemoryAccount account) {
        this.socket = socket;
        this.progress = progress;
        this.clients = clients;
        this.session = new ClientSession(clients.nextId(), account);
        session.setFlag(ClientFlag.PRIMARY, true);
        var _ = clients.add(new ClientRegistry.Client(session, this, account), Integer.MAX_VALUE);
    }

    @Override
    public SocketAddress remoteAddress() {
        return socket.remoteAddress();
    }

    @Override
    public SocketAddress localAddress() {
        return socket.localAddress();
    }

    @Override
    public Usage usage() {
        long now = System.nanoTime();
        return new Usage(
                TimeUnit.NANOSECONDS.toSeconds(now - openedAtNanos),
                TimeUnit.NANOSECONDS.toSeconds(now - progress.heardAt),
                0,
                0,
                0,
                0,
                socket.receivedBytes(),
                socket.sentBytes());
    }

    @Override
    public void kill() {
        close();
        socket.closeQuietly();
    }

    /** It subscribes to nothing. */
    @Override
    public boolean hasRoomFor(long bytes) {
        return false;
    }

    @Override
    public void wake() {}

    @Override
    public void close() {
        clients.remove(session);
    }
}
