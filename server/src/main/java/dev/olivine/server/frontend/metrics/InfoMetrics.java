package dev.olivine.server.frontend.metrics;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.server.frontend.embedded.LocalClient;
import dev.olivine.server.frontend.embedded.LocalClients;
import dev.olivine.server.telemetry.Readiness;

import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The metrics that are fields of INFO. They are read by running INFO, so the two always agree. They
 * are left out when INFO does not answer: while data loads, a script is busy or the disk has
 * stalled.
 */
final class InfoMetrics implements MultiCollector {
    /**
     * Each line has a metric's name and its INFO field. A name that ends in _total is a counter.
     */
    private static final String FIELDS =
            """
            uptime_seconds uptime_in_seconds
            connected_clients connected_clients
            max_clients maxclients
            blocked_clients blocked_clients
            pubsub_clients pubsub_clients
            pubsub_channels pubsub_channels
            connections_received_total total_connections_received
            connections_rejected_total rejected_connections
            input_limit_disconnections_total client_query_buffer_limit_disconnections
            output_limit_disconnections_total client_output_buffer_limit_disconnections
            auth_failures_total acl_access_denied_auth
            net_input_bytes_total total_net_input_bytes
            net_output_bytes_total total_net_output_bytes
            memory_used_bytes used_memory
            memory_limit_bytes maxmemory
            memory_clients_bytes mem_clients_normal
            cold_values cold_values
            keyspace_hits_total keyspace_hits
            keyspace_misses_total keyspace_misses
            expired_keys_total expired_keys
            evicted_keys_total evicted_keys
            aof_enabled aof_enabled
            aof_size_bytes aof_current_size
            aof_last_write_ok aof_last_write_status
            aof_rewrite_in_progress aof_rewrite_in_progress
            aof_last_rewrite_ok aof_last_bgrewrite_status
            aof_rewrites_total aof_rewrites
            rdb_last_save_ok rdb_last_bgsave_status
            rdb_last_save_timestamp_seconds rdb_last_save_time
            primary_link_up master_link_status
            primary_last_io_seconds master_last_io_seconds_ago
            replication_offset_bytes master_repl_offset
            replication_backlog_bytes repl_backlog_histlen
            connected_replicas connected_slaves
            full_syncs_total sync_full
            partial_syncs_total sync_partial_ok
            """;

    private static final Pattern DATABASE =
            Pattern.compile("(?m)^db(\\d+):keys=(\\d+),expires=(\\d+)");

    private static final long TIMEOUT_SECONDS = 1;

    /** The name of INFO, which {@code rename-command} may have changed. */
    private final String command;

    private final LocalClients clients;
    private final Supplier<Readiness> readiness;
    private final Executor threads;

    @GuardedBy("this")
    private CompletableFuture<String> latest = CompletableFuture.completedFuture("");

    InfoMetrics(
            String command, LocalClients clients, Supplier<Readiness> readiness, Executor threads) {
        this.command = command;
        this.clients = clients;
        this.readiness = readiness;
        this.threads = threads;
    }

    @Override
    public MetricSnapshots collect() {
        String info =
                readiness.get().answersCommands() && !command.isEmpty()
                        ? requestInfo()
                                .completeOnTimeout("", TIMEOUT_SECONDS, TimeUnit.SECONDS)
                                .join()
                        : "";
        Map<String, String> values = new HashMap<>();
        info.lines()
                .map(line -> line.split(":", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> values.put(pair[0], pair[1]));
        List<MetricSnapshot> metrics = new ArrayList<>();
        for (String[] names : FIELDS.lines().map(line -> line.split(" ", 2)).toList()) {
            String value = values.get(names[1]);
            if (value != null) {
                metrics.add(
                        metric("olivine_" + names[0], "INFO's " + names[1] + ".", number(value)));
            }
        }
        metrics.add(byDatabase("olivine_keys", "Keys.", info, 2));
        metrics.add(byDatabase("olivine_expiring_keys", "Keys that have a TTL.", info, 3));
        metrics.addAll(ReplicaLagMetrics.of(values));
        return new MetricSnapshots(metrics);
    }

    /** Runs INFO. Concurrent scrapes share one run, so that a stall holds only one thread. */
    private synchronized CompletableFuture<String> requestInfo() {
        if (latest.isDone()) {
            latest = CompletableFuture.supplyAsync(this::info, threads);
        }
        return latest.copy();
    }

    private String info() {
        try (LocalClient client = clients.open()) {
            return client.execute(List.of(command.getBytes(ISO_8859_1))) instanceof byte[] text
                    ? new String(text, ISO_8859_1)
                    : "";
        } catch (IllegalStateException stopping) {
            return "";
        }
    }

    private static double number(String value) {
        return switch (value) {
            case "ok", "up" -> 1;
            case "err", "down" -> 0;
            default -> Double.parseDouble(value);
        };
    }

    private static MetricSnapshot metric(String name, String help, double value) {
        if (name.endsWith("_total")) {
            return CounterSnapshot.builder()
                    .name(name.replaceFirst("_total$", ""))
                    .help(help)
                    .dataPoint(CounterDataPointSnapshot.builder().value(value).build())
                    .build();
        }
        return GaugeSnapshot.builder()
                .name(name)
                .help(help)
                .dataPoint(GaugeDataPointSnapshot.builder().value(value).build())
                .build();
    }

    private static MetricSnapshot byDatabase(String name, String help, String info, int group) {
        GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name(name).help(help);
        for (Matcher line = DATABASE.matcher(info); line.find(); ) {
            gauge.dataPoint(
                    GaugeDataPointSnapshot.builder()
                            .labels(Labels.of("db", line.group(1)))
                            .value(Double.parseDouble(line.group(group)))
                            .build());
        }
        return gauge.build();
    }
}
