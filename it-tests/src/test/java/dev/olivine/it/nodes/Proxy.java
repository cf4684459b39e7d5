package dev.olivine.it.nodes;

import dev.olivine.it.nodes.Network.State;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Passes TCP connections on to one address, unless it is told to reset them or hold them up. */
public final class Proxy implements AutoCloseable {
    private static final int BUFFER_BYTES = 64 * 1024;

    private final ServerSocket listener = new ServerSocket();
    private final InetSocketAddress target;
    private final Set<Socket> sockets = new HashSet<>();

    /** For each connection to the target that is to be cut, the bytes that it may still bring. */
    private final Map<Socket, Integer> bytesUntilCut = new HashMap<>();

    private State state = State.OPEN;

    public Proxy(InetSocketAddress address, InetSocketAddress target) throws IOException {
        this.target = target;
        listener.bind(address);
        Thread.ofPlatform().daemon().start(this::accept);
    }

    synchronized void set(State state) {
        this.state = state;
        if (state == State.RESETTING) {
            List.copyOf(sockets).forEach(socket -> hangUp(socket, true));
        }
        notifyAll();
    }

    /** Ends each connection that is open now, once the target has sent so many more bytes on it. */
    public synchronized void cutAfter(int bytes) {
        sockets.stream()
                .filter(socket -> target.equals(socket.getRemoteSocketAddress()))
                .forEach(socket -> bytesUntilCut.put(socket, bytes));
    }

    @Override
    public void close() throws IOException {
        listener.close();
        set(State.RESETTING);
    }

    private void accept() {
        try {
            while (true) {
                Socket caller = listener.accept();
                Thread.ofPlatform().daemon().start(() -> connect(caller));
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private void connect(Socket caller) {
        Socket callee = new Socket();
        try {
            admit(caller, callee);
            callee.connect(target);
            Thread.ofPlatform().daemon().start(() -> copy(callee, caller));
            copy(caller, callee);
        } catch (IOException refused) {
            hangUp(caller, true);
            hangUp(callee, true);
        }
    }

    private void copy(Socket from, Socket to) {
        byte[] buffer = new byte[BUFFER_BYTES];
        try {
            to.setTcpNoDelay(true);
            for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
                awaitSound();
                int allowed = allow(from, count);
                to.getOutputStream().write(buffer, 0, allowed);
                if (allowed < count) {
                    break;
                }
            }
        } catch (IOException broken) {
            // The other end learns of it below.
        }
        // A silent link does not carry the news that one end has gone either.
        awaitSound();
        hangUp(from, false);
        hangUp(to, false);
    }

    private synchronized int allow(Socket from, int count) {
        int allowed = Math.min(count, bytesUntilCut.getOrDefault(from, count));
        bytesUntilCut.computeIfPresent(from, (_, left) -> left - allowed);
        return allowed;
    }

    private synchronized void admit(Socket caller, Socket callee) throws IOException {
        awaitSound();
        if (state == State.RESETTING) {
            throw new IOException("The link is cut");
        }
        sockets.add(caller);
        sockets.add(callee);
    }

    private synchronized void awaitSound() {
        while (state == State.SILENT) {
            try {
                wait();
            } catch (InterruptedException e) {
                throw new AssertionError("Nobody interrupts a proxy", e);
            }
        }
    }

    private synchronized void hangUp(Socket socket, boolean reset) {
        sockets.remove(socket);
        try (socket) {
            socket.setSoLinger(reset, 0);
        } catch (IOException alreadyClosed) {
            // Both directions of a connection end up here.
        }
    }
}
