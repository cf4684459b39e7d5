package dev.olivine.it.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What Linux reports about a server under {@code /proc}. */
public record Proc(ServerProcess server) {
    private static final String KEEPALIVE_TIMER = "02:";
    private static final String LISTENING = "0A";

    // The columns of net/tcp.
    private static final int LOCAL = 1;
    private static final int REMOTE = 2;
    private static final int STATE = 3;
    private static final int TIMER = 5;

    public long residentKilobytes() {
        return rows("status")
                .filter(row -> row[0].equals("VmRSS:"))
                .mapToLong(row -> Long.parseLong(row[1]))
                .findFirst()
                .orElseThrow();
    }

    /** The addresses that the server's port is bound to, in the kernel's hexadecimal. */
    public List<String> listeningAddresses() {
        return sockets()
                .filter(row -> row[STATE].equals(LISTENING))
                .map(row -> row[LOCAL].substring(0, row[LOCAL].indexOf(':')))
                .toList();
    }

    /** Whether the server's end of a connection has its keepalive timer running. */
    public boolean keepsAlive(Client client) {
        return sockets()
                .filter(row -> hasPort(row[REMOTE], client.localPort()))
                .anyMatch(row -> row[TIMER].startsWith(KEEPALIVE_TIMER));
    }

    private Stream<String[]> sockets() {
        return Stream.concat(rows("net/tcp"), rows("net/tcp6"))
                .filter(row -> hasPort(row[LOCAL], server.port()));
    }

    private static boolean hasPort(String address, int port) {
        return address.endsWith(":%04X".formatted(port));
    }

    private Stream<String[]> rows(String name) {
        Path file = Path.of("/proc/" + server.program().pid(), name);
        if (!Files.exists(file)) {
            return Stream.empty();
        }
        return DataFiles.read(file).lines().map(line -> line.strip().split("\\s+"));
    }
}
