package dev.olivine.cluster.home;

import static dev.olivine.server.settings.Catalog.CLUSTER;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.server.access.Users;
import dev.olivine.server.network.Listener;
import dev.olivine.server.settings.Catalog;
import dev.olivine.server.settings.ClusterSettings;
import dev.olivine.server.settings.Endpoint;
import dev.olivine.server.settings.Setting;
import dev.olivine.server.settings.Settings;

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
public record Place(Endpoint address, Setting<Integer> port, boolean usesTls, String secret) {
    /** Throws unless the settings name one entry, and keep strangers off the Raft port. */
    public static Place of(Settings settings) throws IOException {
        List<InetAddress> bound = Listener.resolve(settings.get(Catalog.BIND));
        String own = settings.get(CLUSTER.secret);
        String secret = own.isEmpty() ? settings.get(Catalog.REQUIREPASS) : own;
        boolean tlsCluster = settings.get(Catalog.TLS.cluster);
        for (Setting<Integer> port :
                tlsCluster
                        ? List.of(Catalog.TLS.port, Catalog.PORT)
                        : List.of(Catalog.PORT, Catalog.TLS.port)) {
            List<Endpoint> entries = entriesFor(settings, settings.get(port), bound);
            if (entries.size() > 1) {
                throw new DataException(
                        "This node could be any of "
                                + ClusterSettings.text(entries)
                                + " in cluster-nodes. Name its host in cluster-announce-ip.");
            } else if (!entries.isEmpty()) {
                Place place =
                        new Place(
                                entries.getFirst(),
                                port,
                                tlsCluster || port.equals(Catalog.TLS.port),
                                secret);
                place.checkProtection(settings, bound);
                return place;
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
            users.keepOpen(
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
        return Listener.covers(bound, address)
                && (address.isLoopbackAddress()
                        || NetworkInterface.getByInetAddress(address) != null);
    }

    private void checkProtection(Settings settings, List<InetAddress> bound) throws DataException {
        if (usesTls
                && settings.get(Catalog.TLS.caCertFile).isEmpty()
                && settings.get(Catalog.TLS.caCertDir).isEmpty()) {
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
