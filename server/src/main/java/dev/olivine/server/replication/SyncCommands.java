package dev.olivine.server.replication;

import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandFlag.ALLOW_BUSY;
import static dev.olivine.server.dispatch.api.CommandFlag.NO_ASYNC_LOADING;
import static dev.olivine.server.dispatch.api.CommandFlag.NO_MULTI;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.backlog.StreamPosition;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.NoDisk;
import dev.olivine.server.config.value.Endpoint;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.replication.Failover.FailoverState;
import dev.olivine.server.replication.primary.Primary;
import dev.olivine.server.replication.primary.SyncRefusedException;
import dev.olivine.server.replication.primary.SyncRequest;
import dev.olivine.server.session.ClientRegistry;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.SyncOptions;

import java.io.IOException;
import java.util.Locale;

/** The commands by which a replica, or the taker of a backup, asks for the data. */
public final class SyncCommands {
    private static final int MAX_PORT = 65_535;

    private final Replication replication;
    private final Primary primary;
    private final Persistence persistence;
    private final ClientRegistry clients;

    public SyncCommands(Replication replication, Persistence persistence, ClientRegistry clients) {
        this.replication = replication;
        this.primary = replication.primary();
        this.persistence = persistence;
        this.clients = clients;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "server",
                control("replconf [option value]...")
                        .minArity(1)
                        .admin()
                        .evenWhileLoading()
                        .flags(ALLOW_BUSY)
                        .summary("Describes a replica before its sync.")
                        .differs("A snapshot is never sent on a second connection.")
                        .runsWithServer(SyncCommands::configure),
                syncing("sync")
                        .summary("Sends a snapshot, and then the replication stream.")
                        .runsWithServer(
                                call -> serve(call, new SyncRequest(StreamPosition.NONE, false))),
                syncing("psync replicationid offset [FAILOVER]")
                        .minArity(3)
                        .summary("Sends the replication stream from an offset, or as SYNC does.")
                        .runsWithServer(this::psync));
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
            String option = call.nextText();
            switch (option.toLowerCase(Locale.ROOT)) {
                case "listening-port" ->
                        options.setListeningPort(Math.clamp(call.nextLong(), 0, MAX_PORT));
                case "ip-address" -> options.setAnnouncedHost(nextHost(call));
                case "capa" -> options.addCapability(call.nextText());
                case "version" -> options.setValkeyMajorVersion(nextMajorVersion(call));
                case "rdb-only" -> options.setWithoutStream(WaitCommands.nextZeroOrOne(call));
                case "rdb-filter-only" -> options.setOnlyFunctions(nextFilter(call));
                // Snapshots are never compressed, and always have their checksum.
                case "rdb-no-compress", "rdb-no-checksum" -> WaitCommands.nextZeroOrOne(call);
                case "ack", "getack" -> {
                    return; // These belong to a link that is up, and never have a reply.
                }
                default -> throw CommandException.error("Unrecognized REPLCONF option: " + option);
            }
        }
        call.reply().ok();
    }

    private static String nextHost(ServerCall call) {
        String host = call.nextText();
        if (!Endpoint.isHost(host)) {
            throw CommandException.error("REPLCONF ip-address is not a host name or an address");
        }
        return host;
    }

    private static int nextMajorVersion(ServerCall call) {
        String version = call.nextText();
        if (!version.matches("\\d{1,3}\\.\\d{1,3}\\.\\d{1,3}")) {
            throw CommandException.error("Unrecognized version format: " + version);
        }
        return Integer.parseInt(version.substring(0, version.indexOf('.')));
    }

    /**
     * {@code redis-cli --replica} gives an empty filter, and discards whatever snapshot it gets.
     */
    private static boolean nextFilter(ServerCall call) {
        String filter = call.nextText();
        if (!filter.isEmpty() && !filter.equalsIgnoreCase("functions")) {
            throw CommandException.error("Unsupported rdb-filter-only option: " + filter);
        }
        return !filter.isEmpty();
    }

    private void psync(ServerCall call) {
        String id = call.nextText();
        long nextByte = call.nextLong();
        if (call.accept("FAILOVER")) {
            takeOver(id);
        }
        // A replica names the first byte that it lacks, and counts from 1.
        boolean isKnown = StreamPosition.isId(id) && nextByte > 0;
        serve(
                call,
                new SyncRequest(
                        isKnown ? new StreamPosition(id, nextByte - 1, 0) : StreamPosition.NONE,
                        true));
    }

    /** Obeys a primary that has been sent FAILOVER. */
    private void takeOver(String id) {
        if (replication.followed() == null) {
            throw CommandException.error("PSYNC FAILOVER can't be sent to a master.");
        } else if (!replication.status().history().id().equalsIgnoreCase(id)) {
            throw CommandException.error("PSYNC FAILOVER replid must match my replid.");
        }
        try {
            replication.promote(false);
        } catch (IOException e) {
            throw CommandException.error("Cannot take over: " + DataException.describe(e));
        }
    }

    private void serve(ServerCall call, SyncRequest request) {
        ClientSession session = call.session();
        ClientRegistry.Client client = clients.of(session);
        SyncOptions options = session.syncOptions();
        if (client == null) {
            throw CommandException.error("SYNC needs a socket to send its snapshot on");
        } else if (!persistence.hasDirectory()) {
            throw new CommandException(
                    SyncRefusedException.forSnapshot(NoDisk.REASON)
                            .reply(!options.isWithoutStream()));
        } else if (options.isWithoutStream()) {
            session.closing().after((_, out) -> primary.sendBackup(options.isOnlyFunctions(), out));
        } else if (options.isOnlyFunctions()) {
            throw CommandException.error("Filtered replica requires REPLCONF rdb-only 1");
        } else if (replication.failover().state() == FailoverState.HANDING_OVER) {
            throw new CommandException("NOMASTERLINK Can't SYNC while failing over");
        } else {
            clients.noteReplica(session);
            session.closing().after((in, out) -> primary.serve(client, request, in, out));
        }
    }
}
