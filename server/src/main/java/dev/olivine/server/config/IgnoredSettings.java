package dev.olivine.server.config;

import dev.olivine.server.config.value.SettingsException;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Settings of Valkey and Redis that are accepted and have no effect.
 *
 * <p>A setting belongs here only if ignoring it puts no data or access rule at risk: it tunes
 * machinery that Olivine lacks, permits something that Olivine does not offer, or matters only once
 * a feature in {@link UnsupportedSetting} is switched on.
 */
public final class IgnoredSettings {
    private static final List<String> SWITCHES =
            split(
                    """
                    activedefrag activerehashing always-show-logo
                    aof-rewrite-incremental-fsync aof-use-rdb-preamble
                    cluster-allow-pubsubshard-when-down cluster-allow-reads-when-down
                    cluster-allow-replica-migration cluster-replica-no-failover
                    cluster-require-full-coverage cluster-slave-no-failover crash-log-enabled
                    crash-memcheck-enabled disable-thp dual-channel-replication-enabled dynamic-hz
                    enable-debug-assert extended-redis-compatibility
                    io-threads-always-active io-threads-do-reads jemalloc-bg-thread
                    key-memory-histograms lazyexpire-nested-arbitrary-keys
                    lazyfree-lazy-eviction lazyfree-lazy-expire lazyfree-lazy-server-del
                    lazyfree-lazy-user-del lazyfree-lazy-user-flush lua-enable-deprecated-api
                    lua-enable-insecure-api lua-replicate-commands mptcp no-appendfsync-on-rewrite
                    rdb-del-sync-files rdb-save-incremental-fsync rdbchecksum rdbcompression
                    repl-disable-tcp-nodelay repl-diskless-sync repl-mptcp repl-rdb-channel
                    replica-ignore-disk-write-errors
                    replica-lazy-flush set-proc-title
                    slave-lazy-flush
                    use-exit-on-panic
                    vset-force-single-threaded-execution
                    """);
    private static final List<String> NUMBERS =
            split(
                    """
                    active-defrag-cycle-max active-defrag-cycle-min
                    active-defrag-cycle-us active-defrag-ignore-bytes active-defrag-max-scan-fields
                    active-defrag-threshold-lower active-defrag-threshold-upper active-expire-effort
                    aof-load-corrupt-tail-max-size array-slice-size array-sparse-kmax
                    array-sparse-kmin cluster-announce-bus-port
                    cluster-announce-client-port cluster-announce-client-tls-port
                    cluster-announce-tls-port cluster-blacklist-ttl
                    cluster-compatibility-sample-ratio cluster-databases cluster-link-sendbuf-limit
                    cluster-manual-failover-timeout cluster-message-gossip-perc
                    cluster-migration-barrier cluster-node-timeout cluster-ping-interval
                    cluster-port cluster-replica-validity-factor cluster-slave-validity-factor
                    cluster-slot-migration-handoff-max-lag-bytes cluster-slot-migration-log-max-len
                    cluster-slot-migration-max-archived-tasks
                    cluster-slot-migration-sync-buffer-drain-timeout
                    cluster-slot-migration-write-pause-timeout
                    events-per-io-thread
                    hz io-threads key-load-delay
                    list-compress-depth
                    list-max-ziplist-entries list-max-ziplist-value
                    loading-process-events-interval-bytes lookahead
                    max-new-connections-per-cycle max-new-tls-connections-per-cycle
                    maxmemory-eviction-tenacity min-io-threads-avoid-copy-reply
                    min-string-size-avoid-copy-reply
                    min-string-size-avoid-copy-reply-threaded prefetch-batch-max-size
                    rdb-key-save-delay rdma-completion-vector rdma-rx-size
                    repl-diskless-sync-delay repl-diskless-sync-max-replicas
                    replica-full-sync-buffer-limit
                    slot-migration-max-failover-repl-bytes
                    watchdog-period
                    """);
    private static final List<String> OTHERS =
            split(
                    """
                    aof-rewrite-cpulist aof_rewrite_cpulist
                    bgsave-cpulist bgsave_cpulist bio-cpulist bio_cpulist
                    cluster-announce-client-ipv4 cluster-announce-client-ipv6
                    cluster-announce-hostname cluster-announce-human-nodename
                    cluster-config-file cluster-config-save-behavior cluster-preferred-endpoint-type
                    cluster-slot-stats-enabled debug-context
                    enable-module-command enable-protected-configs ignore-warnings
                    proc-title-template propagation-error-behavior rdb-version-check rdma-bind
                    repl-diskless-load req-res-logfile sanitize-dump-payload
                    server-cpulist server_cpulist
                    tls-dh-params-file
                    """);

    /**
     * Valkey's defaults for the ignored settings that tools read with CONFIG GET in order to
     * restore them later.
     */
    private static final List<String> DEFAULTS =
            split(
                    """
                    active-expire-effort=1 activedefrag=no activerehashing=yes
                    aof-use-rdb-preamble=yes
                    hz=10 io-threads=1 key-load-delay=0
                    lazyfree-lazy-eviction=yes lazyfree-lazy-expire=yes
                    lazyfree-lazy-server-del=yes lazyfree-lazy-user-del=yes
                    lazyfree-lazy-user-flush=yes list-compress-depth=0
                    maxmemory-eviction-tenacity=10 no-appendfsync-on-rewrite=no
                    rdb-key-save-delay=0 rdbcompression=yes sanitize-dump-payload=no
                    """);

    private static final Set<String> NAMES = Set.copyOf(names().toList());

    private static final Pattern NUMBER = Pattern.compile("(?i)-?[0-9]+[kmg]?b?");

    private IgnoredSettings() {}

    public static Stream<String> names() {
        return Stream.of(SWITCHES, NUMBERS, OTHERS).flatMap(List::stream);
    }

    public static boolean contains(String name) {
        return NAMES.contains(name);
    }

    static @Nullable String valkeyDefault(String name) {
        return DEFAULTS.stream()
                .filter(pair -> pair.startsWith(name + "="))
                .map(pair -> pair.substring(name.length() + 1))
                .findAny()
                .orElse(null);
    }

    /**
     * Validates a directive and returns its value. The value has no effect, but one of the wrong
     * type is still refused, because it suggests a mistake in the file.
     */
    public static String check(Directive directive) throws SettingsException {
        String name = directive.name();
        if (SWITCHES.contains(name) && !List.of("yes", "no").contains(directive.keyword())) {
            throw directive.error("'" + name + "' must be yes or no");
        }
        if (NUMBERS.contains(name) && !NUMBER.matcher(directive.text()).matches()) {
            throw directive.error("'" + name + "' must be a number");
        }
        if (directive.words().isEmpty()) {
            throw directive.error("'" + name + "' needs a value");
        }
        return SWITCHES.contains(name) ? directive.keyword() : directive.text();
    }

    /**
     * Validates a value like {@link #check(Directive)}, but with the error messages of CONFIG SET.
     */
    static String check(String name, String value) throws SettingsException {
        String keyword = value.toLowerCase(Locale.ROOT);
        if (SWITCHES.contains(name) && !List.of("yes", "no").contains(keyword)) {
            throw Settings.refusal(name, "argument must be 'yes' or 'no'");
        }
        if (NUMBERS.contains(name) && !NUMBER.matcher(value).matches()) {
            throw Settings.refusal(name, "argument couldn't be parsed into an integer");
        }
        return SWITCHES.contains(name) ? keyword : value;
    }

    private static List<String> split(String names) {
        return List.of(names.strip().split("\\s+", -1));
    }
}
