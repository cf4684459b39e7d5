package dev.olivine.server.admin;

import static dev.olivine.server.command.Category.DANGEROUS;
import static dev.olivine.server.command.Command.Scope.EVERY_SHARD;
import static dev.olivine.server.command.Command.control;
import static dev.olivine.server.command.Tip.MERGED_SPECIALLY;
import static dev.olivine.server.command.Tip.NONDETERMINISTIC;
import static dev.olivine.server.command.Tip.TO_ALL_SHARDS;

import dev.olivine.persistence.Job;
import dev.olivine.persistence.Persistence;
import dev.olivine.server.blocking.Waiters;
import dev.olivine.server.command.Call;
import dev.olivine.server.command.Family;
import dev.olivine.server.connection.ConnectionCommands;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.Pause;
import dev.olivine.server.engine.Pruner;
import dev.olivine.server.engine.Role;
import dev.olivine.server.memory.BufferPool;
import dev.olivine.server.pubsub.Kind;
import dev.olivine.server.scripting.Scripting;
import dev.olivine.server.session.Clients;
import dev.olivine.server.session.Counters.Counter;
import dev.olivine.server.settings.Catalog;
import dev.olivine.server.settings.Settings;
import dev.olivine.storage.Database;
import dev.olivine.storage.Unit;

import org.jspecify.annotations.Nullable;

import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** INFO and TIME. A field that would mean nothing here is left out, not filled with a zero. */
public final class InfoCommand {
    private static final Set<String> EVERY_SECTION = Set.of("all", "everything");
    private static final Set<String> NOT_BY_DEFAULT = Set.of("commandstats", "latencystats");

    /** What is fixed about a server from its start. */
    public record Identity(String runId, int port, long startedMillis, InstantSource clock) {}

    private record Part(String title, BiConsumer<Section, Unit> writer) {}

    private final Identity identity;
    private final Settings settings;
    private final Engine engine;
    private final Persistence persistence;
    private final Clients clients;
    private final Waiters waiters;
    private final BufferPool buffers;
    private final Statistics statistics;
    private final Scripting scripting;
    private final Supplier<Map<String, Object>> replication;

    /** On a cluster's node, the section on persistence. */
    private final @Nullable Supplier<Map<String, Object>> raftLogs;

    private final List<Part> parts =
            List.of(
                    new Part("Server", this::server),
                    new Part("Clients", (section, _) -> clients(section)),
                    new Part("Memory", this::memory),
                    new Part("Persistence", this::persistence),
                    new Part("Stats", this::stats),
                    new Part("Replication", (section, _) -> replication(section)),
                    new Part("CPU", (section, _) -> ProcessUsage.addCpu(section)),
                    new Part("Commandstats", (section, _) -> commandstats(section)),
                    new Part("Errorstats", (section, _) -> errorstats(section)),
                    new Part("Latencystats", (section, _) -> latencystats(section)),
                    new Part(
                            "Cluster",
                            (section, _) -> section.flag("cluster_enabled", isInCluster())),
                    new Part("Keyspace", this::keyspace));

    public InfoCommand(
            Identity identity,
            Settings settings,
            Engine engine,
            Persistence persistence,
            Clients clients,
            Waiters waiters,
            BufferPool buffers,
            Statistics statistics,
            Scripting scripting,
            Supplier<Map<String, Object>> replication,
            @Nullable Supplier<Map<String, Object>> raftLogs) {
        this.raftLogs = raftLogs;
        this.replication = replication;
        this.identity = identity;
        this.settings = settings;
        this.engine = engine;
        this.persistence = persistence;
        this.clients = clients;
        this.waiters = waiters;
        this.buffers = buffers;
        this.statistics = statistics;
        this.scripting = scripting;
    }

    public Family family() {
        return new Family(
                "server",
                control("info [section...]")
                        .minArity(1)
                        .locks(EVERY_SHARD)
                        .anytime()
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
                        .runs(this::info),
                control("time")
                        .anytime()
                        .fast()
                        .tips(NONDETERMINISTIC)
                        .summary("Returns the server's clock, as seconds and microseconds.")
                        .runs(this::time));
    }

    private void time(Call call) {
        Instant now = identity.clock().instant();
        call.reply().array(2);
        call.reply().bulk(Long.toString(now.getEpochSecond()));
        call.reply().bulk(Long.toString(now.getLong(ChronoField.MICRO_OF_SECOND)));
    }

    private void info(Call call) {
        Set<String> wanted = new HashSet<>();
        while (call.hasNext()) {
            wanted.add(call.nextText().toLowerCase(Locale.ROOT));
        }
        boolean usual = wanted.isEmpty() || wanted.contains("default");
        boolean all = !Collections.disjoint(wanted, EVERY_SECTION);
        StringJoiner text = new StringJoiner("\r\n");
        for (Part part : parts) {
            String name = part.title().toLowerCase(Locale.ROOT);
            if (all || wanted.contains(name) || (usual && !NOT_BY_DEFAULT.contains(name))) {
                Section section = new Section(part.title());
                part.writer().accept(section, call.unit());
                text.add(section.toString());
            }
        }
        call.reply().verbatim(text.toString());
    }

    private void server(Section section, Unit unit) {
        long uptimeSeconds = (unit.now() - identity.startedMillis()) / 1000;
        section.field("redis_version", ConnectionCommands.REDIS_VERSION)
                .field("olivine_version", Version.OLIVINE)
                .field("redis_mode", isInCluster() ? "cluster" : "standalone")
                .field(
                        "os",
                        String.join(
                                " ",
                                System.getProperty("os.name"),
                                System.getProperty("os.version"),
                                System.getProperty("os.arch")))
                .field("arch_bits", System.getProperty("sun.arch.data.model"))
                .field("java_version", Runtime.version())
                .field("process_id", ProcessHandle.current().pid())
                .field("run_id", identity.runId())
                .field("tcp_port", identity.port())
                .field(
                        "server_time_usec",
                        ChronoUnit.MICROS.between(Instant.EPOCH, identity.clock().instant()))
                .field("uptime_in_seconds", uptimeSeconds)
                .field("uptime_in_days", uptimeSeconds / 86_400)
                .field("hz", 1000 / Pruner.PERIOD.toMillis())
                .field("config_file", Objects.toString(settings.file(), ""));
    }

    private void clients(Section section) {
        List<Clients.Client> all = clients.all();
        Pause pause = engine.pause();
        section.field("connected_clients", all.size())
                .field("maxclients", settings.get(Catalog.MAXCLIENTS))
                .field("blocked_clients", waiters.count())
                .field("tracking_clients", engine.tracking().totals().clients())
                .field("paused_reason", pause.isOn() ? "client_pause" : "none")
                .field(
                        "paused_actions",
                        pause.stopsReads() ? "all" : pause.isOn() ? "write" : "none")
                .field("paused_timeout_milliseconds", pause.millisLeft())
                .field("total_blocking_keys", waiters.countKeys())
                .field("total_blocking_keys_on_nokey", waiters.countKeysWithDependents())
                .field(
                        "pubsub_clients",
                        all.stream().filter(client -> client.session().isSubscribed()).count())
                .field(
                        "watching_clients",
                        all.stream().filter(client -> client.session().watch().size() > 0).count());
    }

    private void memory(Section section, Unit unit) {
        Unit.Cold cold = unit.cold();
        section.size("used_memory", engine.keyspace().usedBytes())
                .size("used_memory_peak", statistics.peakMemory());
        ProcessUsage.addMemory(section);
        section.size("maxmemory", engine.limit().bytes())
                .field("maxmemory_policy", settings.show(Catalog.MAXMEMORY_POLICY))
                .field("mem_clients_normal", buffers.usedBytes())
                .field("mem_allocator", "jvm")
                .flag("key_index", engine.keyspace().isIndexed())
                .field("cold_values", cold.values())
                .size("cold_values_size", cold.bytes());
        Scripting.Usage lua = scripting.usage();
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

    private void persistence(Section section, Unit unit) {
        if (raftLogs != null) {
            raftLogs.get().forEach(section::field);
            return;
        }
        // Read before the states, so that a job which has just ended shows its result.
        boolean saveRequested = persistence.saving().isRequested();
        boolean rewriteRequested = persistence.rewriting().isRequested();
        Job.State save = persistence.saving().state();
        Job.State rewrite = persistence.rewriting().state();
        Persistence.LogStatus log = persistence.logStatus();
        section.flag("loading", engine.role().standing() == Role.Standing.LOADING)
                .field(
                        "rdb_changes_since_last_save",
                        unit.totals().changes() - persistence.savedChanges())
                .flag("rdb_bgsave_in_progress", saveRequested)
                .field("rdb_last_save_time", persistence.savedAtMillis() / 1000)
                .status("rdb_last_bgsave_status", save.failures() == 0)
                .field("rdb_last_bgsave_time_sec", Math.floorDiv(save.lastMillis(), 1000))
                .field("rdb_current_bgsave_time_sec", secondsRunning(save, unit))
                .field("rdb_saves", persistence.saving().runs())
                .flag("aof_enabled", log.enabled())
                .flag("aof_rewrite_in_progress", rewriteRequested && !save.running())
                .flag("aof_rewrite_scheduled", rewriteRequested && save.running())
                .field("aof_last_rewrite_time_sec", Math.floorDiv(rewrite.lastMillis(), 1000))
                .field("aof_current_rewrite_time_sec", secondsRunning(rewrite, unit))
                .status("aof_last_bgrewrite_status", rewrite.failures() == 0)
                .field("aof_rewrites", persistence.rewriting().runs())
                .field("aof_rewrites_consecutive_failures", rewrite.failures())
                .status("aof_last_write_status", !log.failed());
        if (log.enabled()) {
            section.field("aof_current_size", log.size()).field("aof_base_size", log.baseSize());
        }
    }

    private static long secondsRunning(Job.State job, Unit unit) {
        return job.running() ? (unit.now() - job.startedMillis()) / 1000 : -1;
    }

    private void stats(Section section, Unit unit) {
        for (Counter counter : Counter.values()) {
            section.field(counter.name().toLowerCase(Locale.ROOT), statistics.count(counter));
        }
        Unit.Totals totals = statistics.sinceReset(unit);
        section.field("total_commands_processed", statistics.commands().calls())
                .field("instantaneous_ops_per_sec", statistics.commandsPerSecond())
                .field("expired_keys", totals.expired())
                .field("expired_fields", totals.expiredFields())
                .field("evicted_keys", totals.evicted())
                .field("migrate_cached_sockets", 0) // Each MIGRATE closes its own.
                .field("keyspace_hits", totals.hits())
                .field("keyspace_misses", totals.misses())
                .field("tracking_total_keys", engine.tracking().totals().keys())
                .field("tracking_total_items", engine.tracking().totals().items())
                .field("tracking_total_prefixes", engine.tracking().totals().prefixes())
                .field("pubsub_channels", engine.channels().count(Kind.CHANNEL))
                .field("pubsub_patterns", engine.channels().count(Kind.PATTERN))
                .field("pubsubshard_channels", engine.channels().count(Kind.SHARD_CHANNEL));
    }

    private void replication(Section section) {
        replication.get().forEach(section::field);
    }

    private void commandstats(Section section) {
        CommandSections.addCounts(section, statistics.commands());
    }

    private void errorstats(Section section) {
        statistics.errors().forEach((code, n) -> section.field("errorstat_" + code, "count=" + n));
    }

    private void latencystats(Section section) {
        CommandSections.addPercentiles(section, statistics.commands(), settings);
    }

    private boolean isInCluster() {
        return engine.keyspace().isPartitioned();
    }

    /** A cluster's node shows the groups that it leads, as one database. */
    private void keyspace(Section section, Unit unit) {
        List<Database> databases =
                IntStream.range(0, engine.keyspace().databases())
                        .filter(index -> !unit.isMirror(index))
                        .mapToObj(unit::database)
                        .toList();
        if (isInCluster()) {
            addDatabase(section, 0, databases);
        } else {
            databases.forEach(db -> addDatabase(section, db.index(), List.of(db)));
        }
    }

    private static void addDatabase(Section section, int index, List<Database> parts) {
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
