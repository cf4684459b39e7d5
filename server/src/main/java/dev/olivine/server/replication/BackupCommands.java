package dev.olivine.server.replication;

import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandFlag.ALLOW_BUSY;
import static dev.olivine.server.dispatch.api.CommandFlag.NO_ASYNC_LOADING;
import static dev.olivine.server.dispatch.api.CommandFlag.NO_MULTI;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.sync.SnapshotTransfers;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.session.ClientRegistry;
import dev.olivine.server.session.SyncOptions;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;

/**
 * A primary's side of replication, as far as a backup needs it. A replica whose PSYNC is refused
 * tries SYNC, and would take a snapshot with no stream after it for a live copy. So SYNC serves
 * only those who have said that they want no stream.
 */
public final class BackupCommands {
    private static final String NO_PRIMARY =
            "Olivine cannot be a primary: it sends no replication stream. Take a backup with"
                    + " redis-cli --rdb";

    /** Each backup holds a copy of the data on disk. */
    private static final int MAX_BACKUPS = 4;

    private final Persistence persistence;
    private final ClientRegistry clients;
    private final ThreadFactory threads;
    private final Semaphore backups = new Semaphore(MAX_BACKUPS);

    public BackupCommands(Persistence persistence, ClientRegistry clients, ThreadFactory threads) {
        this.persistence = persistence;
        this.clients = clients;
        this.threads = threads;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "server",
                control("replconf [option value]...")
                        .minArity(1)
                        .admin()
                        .evenWhileLoading()
                        .flags(ALLOW_BUSY)
                        .summary("Says what a SYNC is to send.")
                        .differs("Only `capa`, `rdb-only` and `rdb-filter-only`.")
                        .runsWithServer(BackupCommands::configure),
                syncing("sync")
                        .summary("Sends a snapshot, for `redis-cli --rdb`.")
                        .differs("An error unless `REPLCONF rdb-only 1` came first.")
                        .runsWithServer(this::sync),
                syncing("psync replicationid offset")
                        .minArity(3)
                        .summary("Starts a replication stream.")
                        .differs("Always an error: Olivine cannot be a primary.")
                        .runsWithServer(
                                _ -> {
                                    throw CommandException.error(NO_PRIMARY);
                                }));
    }

    private static CommandBuilder syncing(String usage) {
        return control(usage).admin().flags(NO_ASYNC_LOADING, NO_MULTI);
    }

    private static void configure(ServerCall call) {
        if (call.remaining() % 2 != 0) {
            throw CommandException.syntax();
        }
        SyncOptions options = call.session().syncOptions();
        while (call.hasNext()) {
            if (call.accept("rdb-only")) {
                options =
                        new SyncOptions(WaitCommands.nextZeroOrOne(call), options.onlyFunctions());
            } else if (call.accept("rdb-filter-only")) {
                if (!call.accept("functions")) {
                    throw CommandException.error(
                            "Unsupported rdb-filter-only option: " + call.nextText());
                }
                options = new SyncOptions(options.withoutStream(), true);
            } else if (call.accept("capa")) {
                call.nextBytes(); // A client's capabilities do not matter, since only a plain
                // snapshot is ever sent.
            } else if (call.accept("listening-port")) {
                throw CommandException.error(NO_PRIMARY);
            } else {
                throw CommandException.error("Unrecognized REPLCONF option: " + call.nextText());
            }
        }
        call.session().setSyncOptions(options);
        call.reply().ok();
    }

    private void sync(ServerCall call) {
        SyncOptions options = call.session().syncOptions();
        if (!options.withoutStream()) {
            throw CommandException.error(NO_PRIMARY);
        } else if (clients.of(call.session()) == null) {
            throw CommandException.error("SYNC needs a socket to send its snapshot on");
        }
        call.session().closing().after(out -> sendFromPlatformThread(options.onlyFunctions(), out));
    }

    /** File I/O would hold the carrier of the client's own thread. */
    private void sendFromPlatformThread(boolean onlyFunctions, OutputStream out)
            throws IOException {
        if (!backups.tryAcquire()) {
            refuse(MAX_BACKUPS + " others are being taken", out);
            return;
        }
        try {
            CompletableFuture.runAsync(
                            () -> {
                                try {
                                    send(onlyFunctions, out);
                                } catch (IOException e) {
                                    throw new UncheckedIOException(e);
                                }
                            },
                            task -> threads.newThread(task).start())
                    .join();
        } catch (CompletionException e) {
            throw new IOException("the backup was cut off", e.getCause());
        } finally {
            backups.release();
        }
    }

    private void send(boolean onlyFunctions, OutputStream out) throws IOException {
        SnapshotTransfers.Backup backup;
        try {
            backup = persistence.transfers().backUp(onlyFunctions);
        } catch (IOException e) {
            refuse(DataException.describe(e), out);
            return;
        }
        try (backup) {
            out.write(("$" + backup.size() + "\r\n").getBytes(UTF_8));
            backup.content().transferTo(out);
        }
    }

    private static void refuse(String cause, OutputStream out) throws IOException {
        out.write(
                ("-ERR Cannot take a backup: " + cause.replaceAll("\\R", " ") + "\r\n")
                        .getBytes(UTF_8));
    }
}
