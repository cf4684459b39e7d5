package dev.olivine.server.replication.replica;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.server.config.value.Endpoint;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds out whom Sentinel has made the primary of a server's group. Every Sentinel publishes that
 * on each server that it watches, every two seconds, with the number of the failover that chose it.
 * So listening there needs neither a Sentinel's address nor its password.
 */
public final class SentinelHellos {
    private static final Logger LOG = LoggerFactory.getLogger(SentinelHellos.class);
    private static final String CHANNEL = "__sentinel__:hello";

    /** Long enough to hear every Sentinel, so that one which lags behind is outvoted. */
    private static final Duration LISTENING_TIME = Duration.ofSeconds(3);

    /** Five fields name the Sentinel and the group. The primary and its epoch follow. */
    private static final Pattern HELLO =
            Pattern.compile("(?:[^,]*,){5}(?<host>[^,]+),(?<port>\\d{1,5}),(?<epoch>\\d{1,18})");

    private SentinelHellos() {}

    /**
     * Returns the primary of the latest failover. It is empty if the server cannot be asked, or has
     * no Sentinel that knows of a failover: until then a Sentinel only repeats its settings file,
     * which may be as outdated as any other.
     */
    public static Optional<Endpoint> electedPrimary(Endpoint server, LinkServices services) {
        PrimarySocket socket = new PrimarySocket(services, new ReplicationProgress());
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        var _ = over.thenRun(socket::closeQuietly);
        var _ = over.completeOnTimeout(true, LISTENING_TIME.toMillis(), TimeUnit.MILLISECONDS);
        Optional<Endpoint> elected = Optional.empty();
        long latestEpoch = 0;
        try {
            subscribe(socket, server, services);
            while (!over.isDone()) {
                Matcher hello = HELLO.matcher(socket.readLine());
                if (hello.matches() && Long.parseLong(hello.group("epoch")) > latestEpoch) {
                    latestEpoch = Long.parseLong(hello.group("epoch"));
                    int port = Integer.parseInt(hello.group("port"));
                    elected = Optional.of(new Endpoint(hello.group("host"), port));
                }
            }
        } catch (IOException e) {
            if (!over.isDone()) {
                LOG.info("Cannot listen for Sentinel on {}: {}", server, DataException.describe(e));
            }
        } finally {
            over.complete(true);
        }
        return elected;
    }

    private static void subscribe(PrimarySocket socket, Endpoint server, LinkServices services)
            throws IOException {
        socket.connect(server, services.tls());
        ReplicationHandshake.logIn(socket, services.settings());
        if (socket.ask("SUBSCRIBE", CHANNEL).startsWith("-")) {
            throw new IOException("it refuses SUBSCRIBE " + CHANNEL);
        }
    }
}
