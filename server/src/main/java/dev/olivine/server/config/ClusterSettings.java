package dev.olivine.server.config;

import static dev.olivine.server.config.Setting.Access.IMMUTABLE;

import static java.util.stream.Collectors.joining;

import dev.olivine.server.config.value.Endpoint;
import dev.olivine.server.config.value.SettingType;
import dev.olivine.server.config.value.SettingsException;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Locale;
import java.util.SortedSet;
import java.util.TreeSet;

/** The part of the {@link SettingCatalog} that is about being a node of a cluster. */
public final class ClusterSettings {
    /** How far above a node's port its Raft port is. */
    public static final int RAFT_PORT_OFFSET = 10_000;

    public static final int MAX_GROUPS = 256;
    public static final int COPIES = 3;

    /** The directory in {@code dir} that holds all that a node stores. */
    public static final String DIRECTORY = "raft";

    public static final int MAX_NODES = 256;
    private static final int MAX_PORT = 65_535 - RAFT_PORT_OFFSET;

    /**
     * Settings that a single server ignores but a cluster refuses, because ignoring them would
     * mislead. Each is listed with the one value that is accepted.
     */
    private static final String REFUSED_IN_CLUSTER =
            """
            cluster-port=0 cluster-announce-bus-port=0 cluster-announce-tls-port=0
            cluster-announce-client-port=0 cluster-announce-client-tls-port=0
            cluster-announce-client-ipv4= cluster-announce-client-ipv6= cluster-announce-hostname=
            cluster-databases=1 cluster-allow-reads-when-down=no cluster-replica-no-failover=no
            cluster-slave-no-failover=no cluster-slot-stats-enabled=no\
            """;

    /**
     * A setting that cannot be combined with the value of {@code cluster-enabled}, and the reason.
     */
    public record Conflict(String name, String reason) {}

    public final Setting<Boolean> enabled =
            SettingCatalog.declare(
                    "cluster-enabled",
                    SettingType.yesOrNo(),
                    false,
                    IMMUTABLE,
                    "Makes the server a node of a [cluster](../operate/cluster.md).");
    public final Setting<List<Endpoint>> nodes =
            SettingCatalog.declare(
                    "cluster-nodes",
                    new SettingType<>(
                            "host:port, with commas between",
                            true,
                            (text, _) -> parseNodes(text),
                            ClusterSettings::text),
                    List.of(),
                    IMMUTABLE,
                    "Where clients reach the cluster's nodes, this one among them. Each node's Raft"
                            + " port is 10000 higher.");
    public final Setting<Integer> groups =
            SettingCatalog.declare(
                    "cluster-groups",
                    SettingType.integer(0, MAX_GROUPS),
                    0,
                    IMMUTABLE,
                    "How many Raft groups share the slots. It is fixed at the first start. 0 is one"
                            + " for each node.");
    public final Setting<String> secret =
            SettingCatalog.declare(
                    "cluster-secret",
                    SettingType.password(),
                    "",
                    IMMUTABLE,
                    "What nodes prove to each other that they know. Empty is `requirepass`, as it"
                            + " is at the start.");
    public final Setting<Integer> electionTimeout =
            SettingCatalog.declare(
                    "cluster-election-timeout",
                    SettingType.integer(100, 60_000),
                    500,
                    IMMUTABLE,
                    "Milliseconds of a leader's silence before its followers may elect another.");
    public final Setting<String> announceIp =
            SettingCatalog.declare(
                    "cluster-announce-ip",
                    SettingType.text(),
                    "",
                    IMMUTABLE,
                    "This node's host in `cluster-nodes`. Empty is the one that it is bound to.");
    public final Setting<Integer> announcePort =
            SettingCatalog.declare(
                    "cluster-announce-port",
                    SettingType.integer(0, MAX_PORT),
                    0,
                    IMMUTABLE,
                    "This node's port in `cluster-nodes`. 0 is the one that it listens on.");

    ClusterSettings() {}

    /** Reads "host:port". An IPv6 address may be in brackets. */
    public static Endpoint parseNode(String text) throws SettingsException {
        int colon = text.lastIndexOf(':');
        String host = text.substring(0, Math.max(colon, 0)).replaceFirst("^\\[(.*)]$", "$1");
        Endpoint node;
        try {
            node =
                    Endpoint.parse(
                                    List.of(
                                            host.toLowerCase(Locale.ROOT),
                                            text.substring(colon + 1)))
                            .orElseThrow(() -> new SettingsException("no node"));
        } catch (SettingsException e) {
            throw new SettingsException("'" + text + "' is not a host:port");
        }
        if (node.port() > MAX_PORT) {
            throw new SettingsException(
                    "the port of "
                            + node
                            + " is over "
                            + MAX_PORT
                            + ", which leaves none for Raft");
        }
        return node;
    }

    /** Formats nodes as the value of {@code cluster-nodes}. */
    public static String text(List<Endpoint> nodes) {
        return nodes.stream().map(Endpoint::toString).collect(joining(","));
    }

    public @Nullable Conflict conflictIn(Settings settings) {
        if (!settings.get(enabled)) {
            return settings.get(nodes).isEmpty()
                    ? null
                    : new Conflict(nodes.name(), "it needs cluster-enabled yes");
        } else if (settings.get(nodes).size() < COPIES) {
            return new Conflict(
                    nodes.name(),
                    "a cluster needs a list of at least three nodes, as host:port,host:port,...");
        } else if (settings.get(SettingCatalog.VALUES_ON_DISK)) {
            return conflict(SettingCatalog.VALUES_ON_DISK, "keeps every value in memory");
        } else if (!settings.get(SettingCatalog.PERSISTENCE.appendOnly)) {
            return conflict(SettingCatalog.PERSISTENCE.appendOnly, "logs every write");
        } else if (settings.get(SettingCatalog.REPLICA.primary).isPresent()) {
            return conflict(SettingCatalog.REPLICA.primary, "cannot follow a primary");
        } else if (!settings.get(SettingCatalog.PERSISTENCE.aofRewriteCron).isEmpty()) {
            return conflict(
                    SettingCatalog.PERSISTENCE.aofRewriteCron, "compacts its logs only by size");
        } else if (isTurnedOn(settings, SettingCatalog.PERSISTENCE.aofFlushUndoTime, 0)) {
            return conflict(SettingCatalog.PERSISTENCE.aofFlushUndoTime, "cannot undo a flush");
        } else if (!settings.get(SettingCatalog.BIND_SOURCE_ADDR).isEmpty()) {
            return conflict(
                    SettingCatalog.BIND_SOURCE_ADDR,
                    "cannot choose the address that its nodes connect from");
        } else if (isTurnedOn(settings, SettingCatalog.DATABASES, 1)) {
            return conflict(SettingCatalog.DATABASES, "has only database 0");
        }
        for (String accepted : REFUSED_IN_CLUSTER.split("\\s+", -1)) {
            String name = accepted.substring(0, accepted.indexOf('='));
            String given = settings.showIgnored(name);
            if (given != null && !accepted.equals(name + "=" + given)) {
                return new Conflict(name, "Olivine's cluster has no such feature");
            }
        }
        return null;
    }

    private static boolean isTurnedOn(Settings settings, Setting<Integer> setting, int offValue) {
        int value = settings.get(setting);
        return value != offValue && value != setting.defaultValue;
    }

    private static Conflict conflict(Setting<?> setting, String fact) {
        return new Conflict(setting.name(), "a cluster " + fact);
    }

    /** Parses and sorts the nodes, so that two lists in different orders compare equal. */
    private static List<Endpoint> parseNodes(String text) throws SettingsException {
        SortedSet<Endpoint> nodes = new TreeSet<>();
        for (String word : text.split("[\\s,]+", -1)) {
            if (!word.isEmpty() && !nodes.add(parseNode(word))) {
                throw new SettingsException(word + " is listed twice");
            }
        }
        if (nodes.size() > MAX_NODES) {
            throw new SettingsException("there are more than " + MAX_NODES + " nodes");
        }
        return List.copyOf(nodes);
    }
}
