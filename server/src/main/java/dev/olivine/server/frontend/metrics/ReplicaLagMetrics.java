package dev.olivine.server.frontend.metrics;

import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How far behind each replica is, from the lines that INFO has for them. */
final class ReplicaLagMetrics {
    private static final Pattern REPLICA =
            Pattern.compile("ip=(.*),port=(\\d+),state=\\w+,offset=(\\d+),lag=(\\d+)");

    private ReplicaLagMetrics() {}

    /** Takes INFO's fields by name. */
    static List<GaugeSnapshot> of(Map<String, String> info) {
        // Two connections can give one address, and a label may come only once. The worse counts.
        Map<String, Long> bytes = new TreeMap<>();
        Map<String, Long> seconds = new TreeMap<>();
        for (int i = 0; info.containsKey("slave" + i); i++) {
            Matcher line = REPLICA.matcher(info.get("slave" + i));
            if (line.matches()) {
                String address = line.group(1) + ":" + line.group(2);
                long end = Long.parseLong(info.getOrDefault("master_repl_offset", "0"));
                bytes.merge(address, Math.max(end - Long.parseLong(line.group(3)), 0), Math::max);
                seconds.merge(address, Long.parseLong(line.group(4)), Math::max);
            }
        }
        return List.of(
                gauge(
                        "olivine_replica_lag_bytes",
                        "The stream that it has not acknowledged.",
                        bytes),
                gauge("olivine_replica_lag_seconds", "The time since it was heard from.", seconds));
    }

    private static GaugeSnapshot gauge(String name, String help, Map<String, Long> byAddress) {
        GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name(name).help(help);
        byAddress.forEach(
                (address, value) ->
                        gauge.dataPoint(
                                GaugeDataPointSnapshot.builder()
                                        .labels(Labels.of("replica", address))
                                        .value((double) value)
                                        .build()));
        return gauge.build();
    }
}
