package dev.olivine.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.UncheckedIOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Olivine or a peer, listening on a loopback port. */
public final class ServerProcess {
    private final Program program;
    private final int port;
    private final Queue<Client> clients = new ConcurrentLinkedQueue<>();

    ServerProcess(Program program, int port) {
        this.program = program;
        this.port = port;
    }

    public Program program() {
        return program;
    }

    public int port() {
        return port;
    }

    /** Opens a connection that is closed for the test when it ends. */
    public Client connect() {
        Client client = new Client(port);
        clients.add(client);
        return client;
    }

    /** Sends SIGTERM, and asserts a clean exit. */
    public void stop() {
        assertThat(program.terminate()).as("exit code after SIGTERM").isZero();
    }

    /** {@code kill -9}. */
    public void kill() {
        program.kill();
    }

    void closeClients() {
        clients.forEach(Client::close);
        clients.clear();
    }

    /** Waits until the server serves, and asserts that it does not exit instead. */
    public ServerProcess awaitUp() {
        assertThat(cameUp()).as("the server starts").isTrue();
        return this;
    }

    /** Asserts that the server exits with 1 and without a stack trace, and returns its message. */
    public String refusal() {
        assertThat(cameUp()).as("the server starts").isFalse();
        assertThat(program.exitCode()).as("exit code").isOne();
        assertThat(program.stdout() + program.stderr()).doesNotContain("\tat ", "Exception");
        return program.stderr();
    }

    /** Waits until the server either serves or exits, and says whether it serves. */
    private boolean cameUp() {
        Await.until("the server answers or exits", () -> !program.isAlive() || answers());
        return program.isAlive();
    }

    private boolean answers() {
        try (Client client = new Client(port)) {
            ParsedReply info = client.attempt("INFO");
            if (info.isError()) {
                return info.text().startsWith("NOAUTH");
            }
            // Signals must reach the server itself, and no test may write to somebody else's.
            assertThat(info.text()).contains("process_id:" + program.pid() + "\r\n");
            return !info.text().contains("\nloading:1");
        } catch (UncheckedIOException notListeningYet) {
            return false;
        }
    }
}
