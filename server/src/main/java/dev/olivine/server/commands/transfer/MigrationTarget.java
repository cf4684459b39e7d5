package dev.olivine.server.commands.transfer;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.olivine.protocol.Integers;
import dev.olivine.server.config.Settings;
import dev.olivine.server.security.SourceAddress;
import dev.olivine.server.security.tls.TlsService;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The connection to the server that a MIGRATE sends to.
 *
 * <p>Name resolution and socket writes have no timeout of their own. Another thread therefore does
 * all the I/O, and the calling thread enforces the timeouts by closing the socket.
 */
final class MigrationTarget implements AutoCloseable {
    private static final int CHUNK_BYTES = 64 * 1024;
    private static final int MAX_REPLY_BYTES = 4096;
    private static final long POLL_NANOS = MILLISECONDS.toNanos(100);
    private static final Bytes AUTH = Bytes.of("AUTH");
    private static final Bytes SELECT = Bytes.of("SELECT");

    private final MigrateOptions options;
    private final Settings settings;
    private final TlsService tls;
    private final ThreadFactory threads;
    private final BooleanSupplier stopping;
    private final Socket socket = new Socket(Proxy.NO_PROXY);

    /** The plain socket or its TLS wrapper. Only closing the plain one ends a stalled write. */
    private volatile Socket transport = socket;

    private volatile long progressNanos;
    private volatile boolean reading;

    MigrationTarget(
            MigrateOptions options,
            Settings settings,
            TlsService tls,
            ThreadFactory threads,
            BooleanSupplier stopping) {
        this.options = options;
        this.settings = settings;
        this.tls = tls;
        this.threads = threads;
        this.stopping = stopping;
    }

    /**
     * Sends keys, and records the target's reply in each. It gives up if the target makes no
     * progress for the request's timeout, if {@code limitMillis} pass in total, or if this server
     * stops.
     *
     * @return the error for the client, or null if the target accepted every key
     */
    @Nullable String send(List<MigratedKey> migratedKeys, long limitMillis) {
        long start = System.nanoTime();
        progressNanos = start;
        FutureTask<@Nullable String> refusal =
                new FutureTask<>(() -> sendAndAwaitReplies(migratedKeys));
        threads.newThread(refusal).start();
        while (true) {
            long now = System.nanoTime();
            long left =
                    Math.min(
                            MILLISECONDS.toNanos(options.timeoutMillis())
                                    - Math.max(now - progressNanos, 0),
                            MILLISECONDS.toNanos(limitMillis) - (now - start));
            try {
                String line = refusal.get(Math.min(left, POLL_NANOS), NANOSECONDS);
                return line == null
                        ? null
                        : "ERR Target instance replied with error: " + line.replaceFirst("^-", "");
            } catch (TimeoutException e) {
                if (left <= 0 || stopping.getAsBoolean()) {
                    return giveUp();
                }
            } catch (ExecutionException e) {
                return giveUp();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return giveUp();
            }
        }
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException _) {
            // The connection is being abandoned, so a failure to close it changes nothing.
        }
    }

    private String giveUp() {
        close();
        return "IOERR error or timeout %s to target instance"
                .formatted(reading ? "reading" : "writing");
    }

    /** Connects if necessary and sends the keys. Returns the first error reply, or null. */
    private @Nullable String sendAndAwaitReplies(List<MigratedKey> migratedKeys)
            throws IOException {
        if (!socket.isConnected()) {
            // Wait for AUTH and SELECT to succeed, or the keys could land in the wrong database.
            for (String reply : exchange(connect())) {
                if (!reply.equals("+OK")) {
                    return reply;
                }
            }
        }
        deliver(migratedKeys, migratedKey -> migratedKey.request);
        deliver(
                migratedKeys.stream().filter(MigratedKey::needsRetryForRedis).toList(),
                migratedKey -> Objects.requireNonNull(migratedKey.requestForRedis));
        return migratedKeys.stream()
                .filter(migratedKey -> !migratedKey.hasArrived())
                .findFirst()
                .map(migratedKey -> migratedKey.reply)
                .orElse(null);
    }

    /** Opens the connection, and returns the AUTH and SELECT requests to send first. */
    private List<List<Bytes>> connect() throws IOException {
        SourceAddress.bind(socket, settings);
        socket.connect(new InetSocketAddress(options.host(), Integer.parseInt(options.port())));
        socket.setTcpNoDelay(true);
        // Each MIGRATE opens a connection. Closing it with a reset leaves no port in TIME_WAIT.
        socket.setSoLinger(true, 0);
        transport = tls.secureForMigration(socket, options.host());
        List<Bytes> select = List.of(SELECT, Bytes.of(Integers.toBytes(options.database())));
        return options.credentials().isEmpty()
                ? List.of(select)
                : List.of(
                        Stream.concat(Stream.of(AUTH), options.credentials().stream()).toList(),
                        select);
    }

    private List<String> exchange(List<List<Bytes>> requests) throws IOException {
        InputStream in = write(requests);
        List<String> replies = new ArrayList<>();
        while (replies.size() < requests.size()) {
            replies.add(readLine(in));
        }
        return replies;
    }

    private void deliver(List<MigratedKey> migratedKeys, Function<MigratedKey, List<Bytes>> request)
            throws IOException {
        InputStream in = write(migratedKeys.stream().map(request).toList());
        for (MigratedKey migratedKey : migratedKeys) {
            migratedKey.reply = readLine(in);
        }
    }

    /** Writes requests, and returns the stream from which to read their replies. */
    private InputStream write(List<List<Bytes>> requests) throws IOException {
        reading = false;
        OutputStream out = new BufferedOutputStream(transport.getOutputStream(), CHUNK_BYTES);
        for (List<Bytes> words : requests) {
            out.write(("*" + words.size() + "\r\n").getBytes(US_ASCII));
            for (Bytes word : words) {
                out.write(("$" + word.length() + "\r\n").getBytes(US_ASCII));
                for (long at = 0; at < word.length(); at += CHUNK_BYTES) {
                    out.write(
                            word.array(),
                            word.offset() + (int) at,
                            (int) Math.min(word.length() - at, CHUNK_BYTES));
                    progressNanos = System.nanoTime();
                }
                out.write("\r\n".getBytes(US_ASCII));
            }
        }
        out.flush();
        reading = true;
        return new BufferedInputStream(transport.getInputStream());
    }

    private String readLine(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int b = in.read(); b != '\n'; b = in.read()) {
            if (b < 0 || line.length() == MAX_REPLY_BYTES) {
                throw new EOFException();
            }
            line.append((char) b);
        }
        progressNanos = System.nanoTime();
        return line.toString().strip();
    }
}
