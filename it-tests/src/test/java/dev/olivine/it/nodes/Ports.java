package dev.olivine.it.nodes;

import dev.olivine.it.harness.Sandbox;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** Finds ports for nodes that stay free while their node is down. */
public final class Ports {
    /** How far a node's Raft port lies above its client port. */
    static final int RAFT_OFFSET = 10_000;

    /** Both ports lie below 32768, where Linux begins to hand them out to whoever asks. */
    private static final int LOWEST = 12_000;

    private static final int ATTEMPTS = 100;

    /** Holding the port at this address tells tests in other JVMs that it is taken. */
    private static final InetAddress CLAIMS = InetAddress.ofLiteral("127.0.0.254");

    private Ports() {}

    /** A client port that, like its Raft port, is the sandbox's until that is closed. */
    static int claim(Sandbox sandbox) {
        return claim(sandbox, 1);
    }

    /** The first of so many in a row. */
    public static int claim(Sandbox sandbox, int count) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            int first = LOWEST + ThreadLocalRandom.current().nextInt(RAFT_OFFSET - count);
            if (IntStream.range(first, first + count).allMatch(port -> tryClaim(sandbox, port))) {
                return first;
            }
        }
        throw new AssertionError("Found no free pair of ports");
    }

    /** Claims a given port, or returns false if it or its Raft port is taken. */
    static boolean tryClaim(Sandbox sandbox, int port) {
        try {
            new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
            new ServerSocket(port + RAFT_OFFSET, 1, InetAddress.getLoopbackAddress()).close();
            sandbox.onClose(new ServerSocket(port, 1, CLAIMS)::close);
            return true;
        } catch (IOException taken) {
            return false;
        }
    }
}
