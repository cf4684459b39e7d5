package dev.olivine.cluster.node;

import static dev.olivine.server.config.SettingCatalog.CLUSTER;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.config.Setting;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.Endpoint;
import dev.olivine.server.frontend.network.TcpListener;
import dev.olivine.server.security.acl.Users;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;

/**
 * A node's entry in {@code cluster-nodes}, and how its Raft port is protected.
 *
 * @param port the setting that gives the port which clients reach it on
 */
public record NodeAddress(Endpoint address, Setting<Integer> port, boolean usesTls, String secret) {
    /** Throws unless the settings name one entry, and keep strangers off the Raft port. */
    public static NodeAddress of(Settings settings) throws IOException {
        List<InetAddress> bound = TcpListener.resolve(settings.get(SettingCatalog.BIND));
        String own = settings.get(CLUSTER.secret);
        String secret = own.isEmpty() ? settings.get(SettingCatalog.REQUIREPASS) : own;
        boolean tlsCluster = settings.get(SettingCatalog.TLS.cluster);
        for (Setting<Integer> port :
                tlsCluster
                        ? List.of(SettingCatalog.TLS.port, SettingCatalog.PORT)
                        : List.of(SettingCatalog.PORT, SettingCatalog.TLS.port)) {
            List<Endpoint> entries = entriesFor(settings, settings.get(port), bound);
            if (entries.size() > 1) {
                throw new DataException(
                        "This node could be any of "
                                + ClusterSettings.text(entries)
                                + " in cluster-nodes. Name its host in cluster-announce-ip.");
            } else if (!entries.isEmpty()) {
                NodeAddress found =
                        new NodeAddress(
                                entries.getFirst(),
                                port,
                                tlsCluster || port.equals(SettingCatalog.TLS.port),
                                secret);
                found.checkProtection(settings, bound);
                return found;
            }
        }
        throw new DataException(
                "cluster-nodes lacks this node: no entry has its port and an address that it"
                        + " listens on. Check the settings port and bind, or give its entry in"
                        + " cluster-announce-ip and cluster-announce-port.");
    }

    /**
     * Whoever reaches an unprotected Raft port can join as a node and serve every key. So without a
     * secret or TLS this throws if clients must log in, and keeps that from being asked later.
     * Clients' certificates need no check here: where they are the only way in, the listed port is
     * the TLS port, and so the nodes use TLS too.
     */
    public void protectLogins(Users users) throws IOException {
        if (!usesTls && secret.isEmpty()) {
            users.keepDefaultUnrestricted(
                    "This cluster has no secret, so anybody could join it as a node and get past a"
                        + " password or rules for the user default. Start every node with the same"
                        + " cluster-secret, or with tls-cluster yes.");
        }
    }

    private static List<Endpoint> entriesFor(Settings settings, int port, List<InetAddress> bound)
            throws IOException {
        String host = settings.get(CLUSTER.announceIp);
        int announced = settings.get(CLUSTER.announcePort);
        List<Endpoint> entries = new ArrayList<>();
        for (Endpoint entry : settings.get(CLUSTER.nodes)) {
            if (port != 0
                    && entry.port() == (announced == 0 ? port : announced)
                    && (host.isEmpty()
                            ? isBound(entry.host(), bound)
                            : host.equalsIgnoreCase(entry.host()))) {
                entries.add(entry);
            }
        }
        return entries;
    }

    private static boolean isBound(String host, List<InetAddress> bound) throws IOException {
        InetAddress address;
        try {
            address = InetAddress.getByName(host);
        } catch (UnknownHostException notYet) {
            return false; // Another node's name may only appear when that node starts.
        }
        return TcpListener.covers(bound, address)
                && (address.isLoopbackAddress()
                        || NetworkInterface.getByInetAddress(address) != null);
    }

    private void checkProtection(Settings settings, List<InetAddress> bound) throws DataException {
        if (usesTls
                && settings.get(SettingCatalog.TLS.caCertFile).isEmpty()
                && settings.get(SettingCatalog.TLS.caCertDir).isEmpty()) {
            throw new DataException(
                    "Nodes that use TLS check each other's certificates. Set tls-ca-cert-file or"
                            + " tls-ca-cert-dir.");
        } else if (!usesTls
                && secret.isEmpty()
                && !bound.stream().allMatch(InetAddress::isLoopbackAddress)) {
            throw new DataException(
                    "With this bind, the Raft port would be open beyond loopback and"
                            + " unauthenticated. Give every node the same cluster-secret or"
                            + " requirepass, or set tls-cluster yes.");
        }
    }

    @Override
    public String toString() {
        return address.toString(); // Never the secret.
    }
}
