package dev.olivine.server.commands.transfer;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.olivine.protocol.Integers;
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
 * The server that a MIGRATE sends to. Resolving a name and writing to a socket have no timeout of
 * their own, so another thread does all the I/O, and the caller gives up on it by closing the
 * socket.
 */
final class MigrationTarget implements AutoCloseable {
    private static final int CHUNK_BYTES = 64 * 1024;
    private static final int MAX_REPLY_BYTES = 4096;
    private static final long NANOS_BETWEEN_LOOKS = MILLISECONDS.toNanos(100);
    private static final Bytes AUTH = Bytes.of("AUTH");
    private static final Bytes SELECT = Bytes.of("SELECT");

    private final MigrateOptions options;
    private final TlsService tls;
    private final ThreadFactory threads;
    private final BooleanSupplier stopping;
    private final Socket socket = new Socket(Proxy.NO_PROXY);

    /** The socket, or the TLS on top of it. Only closing the plain one ends a stalled write. */
    private volatile Socket wire = socket;

    private volatile long progressNanos;
    private volatile boolean reading;

    MigrationTarget(
            MigrateOptions options,
            TlsService tls,
            ThreadFactory threads,
            BooleanSupplier stopping) {
        this.options = options;
        this.tls = tls;
        this.threads = threads;
        this.stopping = stopping;
    }

    /**
     * Sends parcels and notes their replies. It gives up when the target has been silent for the
     * request's timeout, after a time in all, or when this server stops.
     *
     * @return the error for the client, or null if every parcel has arrived
     */
    @Nullable String send(List<MigratedKey> parcels, long limitMillis) {
        long start = System.nanoTime();
        progressNanos = start;
        FutureTask<@Nullable String> refusal = new FutureTask<>(() -> converse(parcels));
        threads.newThread(refusal).start();
        while (true) {
            long now = System.nanoTime();
            long left =
                    Math.min(
                            MILLISECONDS.toNanos(options.timeoutMillis())
                                    - Math.max(now - progressNanos, 0),
                            MILLISECONDS.toNanos(limitMillis) - (now - start));
            try {
                String line = refusal.get(Math.min(left, NANOS_BETWEEN_LOOKS), NANOSECONDS);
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
            // Nothing more is wanted of it.
        }
    }

    private String giveUp() {
        close();
        return "IOERR error or timeout %s to target instance"
                .formatted(reading ? "reading" : "writing");
    }

    /** Returns the first reply that is not a success. */
    private @Nullable String converse(List<MigratedKey> parcels) throws IOException {
        if (!socket.isConnected()) {
            // Answered before any key is sent, which would otherwise land in the wrong database.
            for (String reply : exchange(connect())) {
                if (!reply.equals("+OK")) {
                    return reply;
                }
            }
        }
        deliver(parcels, migratedKey -> migratedKey.request);
        deliver(
                parcels.stream()
                        .filter(
                                migratedKey ->
                                        migratedKey.requestForRedis != null
                                                && ("-ERR " + DumpCommands.WRONG_ENVELOPE)
                                                        .equals(migratedKey.reply))
                        .toList(),
                migratedKey -> Objects.requireNonNull(migratedKey.requestForRedis));
        return parcels.stream()
                .filter(migratedKey -> !migratedKey.hasArrived())
                .findFirst()
                .map(migratedKey -> migratedKey.reply)
                .orElse(null);
    }

    /** Returns the requests that open the conversation. */
    private List<List<Bytes>> connect() throws IOException {
        socket.connect(new InetSocketAddress(options.host(), Integer.parseInt(options.port())));
        socket.setTcpNoDelay(true);
        // Each MIGRATE has a connection of its own, and a reset leaves no port waiting.
        socket.setSoLinger(true, 0);
        wire = tls.secureForMigration(socket, options.host());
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

    private void deliver(List<MigratedKey> parcels, Function<MigratedKey, List<Bytes>> request)
            throws IOException {
        InputStream in = write(parcels.stream().map(request).toList());
        for (MigratedKey migratedKey : parcels) {
            migratedKey.reply = readLine(in);
        }
    }

    /** Returns where the replies will come from. */
    private InputStream write(List<List<Bytes>> requests) throws IOException {
        reading = false;
        OutputStream out = new BufferedOutputStream(wire.getOutputStream(), CHUNK_BYTES);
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
        return new BufferedInputStream(wire.getInputStream());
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
