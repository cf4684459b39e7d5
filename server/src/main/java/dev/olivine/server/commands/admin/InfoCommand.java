package dev.olivine.server.commands.admin;

import static dev.olivine.server.dispatch.api.AclCategory.DANGEROUS;
import static dev.olivine.server.dispatch.api.Command.Scope.EVERY_SHARD;
import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandTip.MERGED_SPECIALLY;
import static dev.olivine.server.dispatch.api.CommandTip.NONDETERMINISTIC;
import static dev.olivine.server.dispatch.api.CommandTip.TO_ALL_SHARDS;

import dev.olivine.server.commands.connection.ConnectionCommands;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.engine.ClientPause;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.ExpiryPruner;
import dev.olivine.server.engine.blocking.BlockedClients;
import dev.olivine.server.engine.memory.ClientMemoryPool;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.events.pubsub.SubscriptionKind;
import dev.olivine.server.events.tracking.TrackingTable;
import dev.olivine.server.session.ClientRegistry;
import dev.olivine.server.session.ServerCounters.Counter;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.keyspace.KeyspaceTotals;
import dev.olivine.storage.keyspace.LockedKeyspace;
import dev.olivine.storage.keyspace.ValueTiering;

import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/** INFO and TIME. INFO omits fields that mean nothing in Olivine, rather than reporting zero. */
public final class InfoCommand {
    private static final int USUAL_BYTES = 4096;
    private static final String OS =
            String.join(
                    " ",
                    System.getProperty("os.name"),
                    System.getProperty("os.version"),
                    System.getProperty("os.arch"));
    private static final String JAVA_VERSION = Runtime.version().toString();
    private static final Set<String> EVERY_SECTION = Set.of("all", "everything");
    private static final Set<String> NOT_BY_DEFAULT = Set.of("commandstats", "latencystats");

    /** The facts about a server that never change after it starts. */
    public record ServerIdentity(String runId, int port, long startedMillis, InstantSource clock) {}

    private record InfoPart(String title, String name, InfoSection.Writer writer) {
        InfoPart(String title, InfoSection.Writer writer) {
            this(title, title.toLowerCase(Locale.ROOT), writer);
        }
    }

    private final ServerIdentity identity;
    private final Settings settings;
    private final Engine engine;
    private final ChannelRegistry channels;
    private final TrackingTable tracking;
    private final ClientRegistry clients;
    private final BlockedClients blockedClients;
    private final ClientMemoryPool buffers;
    private final ServerStatistics statistics;
    private final Supplier<ScriptingUsage> scripting;
    private final Supplier<Map<String, Object>> replication;
    private final InfoSection.Writer persistence;

    private final ProcessUsage process = new ProcessUsage();
    private final List<InfoPart> parts =
            List.of(
                    new InfoPart("Server", this::server),
                    new InfoPart("Clients", (section, _) -> clients(section)),
                    new InfoPart("Memory", this::memory),
                    new InfoPart("Persistence", this::persistence),
                    new InfoPart("Stats", this::stats),
                    new InfoPart("Replication", (section, _) -> replication(section)),
                    new InfoPart("CPU", (section, _) -> process.addCpu(section)),
                    new InfoPart("Commandstats", (section, _) -> commandstats(section)),
                    new InfoPart("Errorstats", (section, _) -> errorstats(section)),
                    new InfoPart("Latencystats", (section, _) -> latencystats(section)),
                    new InfoPart(
                            "Cluster",
                            (section, _) -> section.flag("cluster_enabled", isInCluster())),
                    new InfoPart("Keyspace", this::keyspace));

    public InfoCommand(
            ServerIdentity identity,
            Settings settings,
            Engine engine,
            ChannelRegistry channels,
            TrackingTable tracking,
            ClientRegistry clients,
            BlockedClients blockedClients,
            ClientMemoryPool buffers,
            ServerStatistics statistics,
            Supplier<ScriptingUsage> scripting,
            Supplier<Map<String, Object>> replication,
            InfoSection.Writer persistence) {
        this.persistence = persistence;
        this.replication = replication;
        this.identity = identity;
        this.settings = settings;
        this.engine = engine;
        this.channels = channels;
        this.tracking = tracking;
        this.clients = clients;
        this.blockedClients = blockedClients;
        this.buffers = buffers;
        this.statistics = statistics;
        this.scripting = scripting;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "server",
                control("info [section...]")
                        .minArity(1)
                        .locks(EVERY_SHARD)
                        .evenWhileLoading()
                        .in(DANGEROUS)
                        .tips(NONDETERMINISTIC, TO_ALL_SHARDS, MERGED_SPECIALLY)
                        .summary("Describes the server's state.")
                        .differs(
                                "`redis_version` is `"
                                        + ConnectionCommands.REDIS_VERSION
                                        + "`, beside `olivine_version`. `used_memory` counts keys,"
                                        + " values and tables, and `maxmemory` is the limit in"
                                        + " force. Fields about forks, the allocator and features"
                                        + " that Olivine lacks are left out.")
                        .runsWithServer(this::info),
                control("time")
                        .evenWhileLoading()
                        .fast()
                        .tips(NONDETERMINISTIC)
                        .summary("Returns the server's clock, as seconds and microseconds.")
                        .runsWithServer(this::time));
    }

    private void time(ServerCall call) {
        Instant now = identity.clock().instant();
        call.reply().array(2);
        call.reply().bulk(Long.toString(now.getEpochSecond()));
        call.reply().bulk(Long.toString(now.getLong(ChronoField.MICRO_OF_SECOND)));
    }

    private void info(ServerCall call) {
        Set<String> wanted = new HashSet<>();
        while (call.hasNext()) {
            wanted.add(call.nextText().toLowerCase(Locale.ROOT));
        }
        boolean defaults = wanted.isEmpty() || wanted.contains("default");
        boolean all = !Collections.disjoint(wanted, EVERY_SECTION);
        StringBuilder text = new StringBuilder(USUAL_BYTES);
        for (InfoPart part : parts) {
            String name = part.name();
            if (all || wanted.contains(name) || (defaults && !NOT_BY_DEFAULT.contains(name))) {
                part.writer().write(new InfoSection(part.title(), text), call.keyspace());
            }
        }
        call.reply().verbatim(text.toString());
    }

    private void server(InfoSection section, LockedKeyspace locked) {
        long uptimeSeconds = (locked.now() - identity.startedMillis()) / 1000;
        section.field("redis_version", ConnectionCommands.REDIS_VERSION)
                .field("olivine_version", BuildVersion.OLIVINE)
                .field("redis_mode", isInCluster() ? "cluster" : "standalone")
                .field("os", OS)
                .field("arch_bits", System.getProperty("sun.arch.data.model"))
                .field("java_version", JAVA_VERSION)
                .field("process_id", ProcessHandle.current().pid())
                .field("run_id", identity.runId())
                .field("tcp_port", identity.port())
                .field(
                        "server_time_usec",
                        ChronoUnit.MICROS.between(Instant.EPOCH, identity.clock().instant()))
                .field("uptime_in_seconds", uptimeSeconds)
                .field("uptime_in_days", uptimeSeconds / 86_400)
                .field("hz", 1000 / ExpiryPruner.PERIOD.toMillis())
                .field("config_file", Objects.toString(settings.file(), ""));
    }

    private void clients(InfoSection section) {

        ClientPause pause = engine.pause();
        section.field("connected_clients", clients.count())
                .field("maxclients", settings.get(SettingCatalog.MAXCLIENTS))
                .field("blocked_clients", blockedClients.count())
                .field("tracking_clients", tracking.totals().clients())
                .field("paused_reason", pause.isOn() ? "client_pause" : "none")
                .field(
                        "paused_actions",
                        pause.stopsReads() ? "all" : pause.isOn() ? "write" : "none")
                .field("paused_timeout_milliseconds", pause.millisLeft())
                .field("total_blocking_keys", blockedClients.countKeys())
                .field("total_blocking_keys_on_nokey", blockedClients.countKeysWithDependents())
                .field("pubsub_clients", channels.subscribedClients())
                .field("watching_clients", clients.watching());
    }

    private void memory(InfoSection section, LockedKeyspace locked) {
        ValueTiering.ColdTotals cold = locked.tiering().cold();
        section.size("used_memory", engine.keyspace().usedBytes())
                .size("used_memory_peak", statistics.peakMemory());
        process.addMemory(section);
        section.size("maxmemory", engine.limit().bytes())
                .field("maxmemory_policy", settings.show(SettingCatalog.MAXMEMORY_POLICY))
                .field("mem_clients_normal", buffers.usedBytes())
                .field("mem_clients_waiting", buffers.waiting())
                .field("mem_allocator", "jvm")
                .field("allocator_frag_bytes", engine.keyspace().fragmentedBytes())
                .flag("key_index", engine.keyspace().isIndexed())
                .field("cold_values", cold.values())
                .size("cold_values_size", cold.bytes());
        ScriptingUsage lua = scripting.get();
        section.size("used_memory_lua", lua.evalBytes())
                .field("used_memory_vm_eval", lua.evalBytes())
                .field("used_memory_scripts_eval", lua.scriptBytes())
                .field("number_of_cached_scripts", lua.scripts())
                .field("number_of_functions", lua.functions())
                .field("number_of_libraries", lua.libraries())
                .field("used_memory_vm_functions", lua.functionBytes())
                .size("used_memory_vm_total", lua.evalBytes() + lua.functionBytes())
                .field("used_memory_functions", lua.libraryBytes())
                .size("used_memory_scripts", lua.scriptBytes() + lua.libraryBytes());
    }

    private void persistence(InfoSection section, LockedKeyspace locked) {
        persistence.write(section, locked);
    }

    private void stats(InfoSection section, LockedKeyspace locked) {
        for (Counter counter : Counter.values()) {
            section.field(counter.field(), statistics.count(counter));
        }
        KeyspaceTotals totals = statistics.sinceReset(locked);
        section.field("total_commands_processed", statistics.commands().calls())
                .field("instantaneous_ops_per_sec", statistics.commandsPerSecond())
                .field("expired_keys", totals.expired())
                .field("expired_fields", totals.expiredFields())
                .field("evicted_keys", totals.evicted())
                .field("migrate_cached_sockets", 0) // MIGRATE never caches one.
                .field("keyspace_hits", totals.hits())
                .field("keyspace_misses", totals.misses())
                .field("tracking_total_keys", tracking.totals().keys())
                .field("tracking_total_items", tracking.totals().items())
                .field("tracking_total_prefixes", tracking.totals().prefixes())
                .field("pubsub_channels", channels.count(SubscriptionKind.CHANNEL))
                .field("pubsub_patterns", channels.count(SubscriptionKind.PATTERN))
                .field("pubsubshard_channels", channels.count(SubscriptionKind.SHARD_CHANNEL));
    }

    private void replication(InfoSection section) {
        replication.get().forEach(section::field);
    }

    private void commandstats(InfoSection section) {
        CommandStatsSections.addCounts(section, statistics.commands());
    }

    private void errorstats(InfoSection section) {
        statistics.errors().forEach((code, n) -> section.field("errorstat_" + code, "count=" + n));
    }

    private void latencystats(InfoSection section) {
        CommandStatsSections.addPercentiles(section, statistics.commands(), settings);
    }

    private boolean isInCluster() {
        return engine.keyspace().isPartitioned();
    }

    /** Writes the Keyspace section. A cluster node reports the slot groups that it leads as db0. */
    private void keyspace(InfoSection section, LockedKeyspace locked) {
        List<Database> databases = new ArrayList<>();
        for (int index = 0; index < engine.keyspace().databases(); index++) {
            Database db = locked.database(index);
            if (!db.isMirror() && db.size() > 0) {
                databases.add(db);
            }
        }
        if (isInCluster()) {
            addDatabase(section, 0, databases);
        } else {
            databases.forEach(db -> addDatabase(section, db.index(), List.of(db)));
        }
    }

    private static void addDatabase(InfoSection section, int index, List<Database> parts) {
        long keys = parts.stream().mapToLong(Database::size).sum();
        if (keys > 0) {
            long expiring = parts.stream().mapToLong(Database::expiring).sum();
            double meanTtl =
                    parts.stream()
                            .mapToDouble(
                                    db ->
                                            db.meanTtlMillis()
                                                    * (db.expiring()
                                                            / (double) Math.max(expiring, 1)))
                            .sum();
            section.field(
                    "db" + index,
                    "keys=" + keys + ",expires=" + expiring + ",avg_ttl=" + (long) meanTtl);
        }
    }
}
