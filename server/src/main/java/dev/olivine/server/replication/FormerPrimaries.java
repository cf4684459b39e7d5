package dev.olivine.server.replication;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.sync.ReplicaMarkers;
import dev.olivine.server.config.value.Endpoint;
import dev.olivine.server.replication.primary.ConnectedReplica;
import dev.olivine.server.replication.replica.LinkServices;
import dev.olivine.server.replication.replica.SentinelHellos;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;

/**
 * The primaries that this directory has taken over from. A {@code replicaof} setting may not name
 * one: a forgotten line in a file would replace every write since with that server's older data.
 *
 * <p>A primary stops being one of them when a command asks to follow it, or when it has synced as a
 * replica. It then has this server's writes, and may rightly take over again.
 *
 * <p>It can also catch up and be elected while this server is down. A start script that has asked
 * Sentinel then writes the very line that would otherwise be a forgotten one, and ignoring it would
 * start a second primary. Only Sentinel can tell the two apart, so its word lifts the ban.
 */
final class FormerPrimaries {
    private static final Logger LOG = LoggerFactory.getLogger(FormerPrimaries.class);

    private final ReplicaMarkers markers;
    private final LinkServices services;
    private final ReentrantLock lock = new ReentrantLock();

    FormerPrimaries(ReplicaMarkers markers, LinkServices services) {
        this.services = services;
        this.markers = markers;
    }

    /** Returns whether the setting may name a server. For a former primary, that takes seconds. */
    boolean allowFollowing(Endpoint named) throws IOException {
        if (!markers.formerPrimaries().contains(named.text())) {
            return true;
        }
        boolean isElected =
                SentinelHellos.electedPrimary(named, services)
                        .filter(elected -> elected.port() == named.port())
                        .filter(elected -> isSameHost(elected.host(), named.host()))
                        .isPresent();
        if (isElected) {
            LOG.info(
                    "This server once took over from {}, but Sentinel has elected it since", named);
            remove(named);
        }
        return isElected;
    }

    void addAll(Set<String> addresses) throws IOException {
        change(known -> known.addAll(addresses));
    }

    void remove(Endpoint primary) throws IOException {
        change(known -> known.remove(primary.text()));
    }

    /** Removes the entries for a server that has synced as a replica. */
    void remove(ConnectedReplica replica) {
        String port = " " + replica.port();
        try {
            // Names are resolved with no lock held, since a failover must not wait for that.
            List<String> same =
                    markers.formerPrimaries().stream()
                            .filter(address -> address.endsWith(port))
                            .filter(address -> isSameHost(address.split(" ", 2)[0], replica.host()))
                            .toList();
            change(known -> known.removeAll(same));
        } catch (IOException e) {
            LOG.warn("Cannot update the former primaries: {}", DataException.describe(e));
        }
    }

    private void change(Predicate<SortedSet<String>> edit) throws IOException {
        lock.lock();
        try {
            SortedSet<String> known = markers.formerPrimaries();
            if (edit.test(known)) {
                markers.setFormerPrimaries(known);
            }
        } finally {
            lock.unlock();
        }
    }

    private static boolean isSameHost(String one, String other) {
        try {
            return one.equalsIgnoreCase(other)
                    || !Collections.disjoint(
                            List.of(InetAddress.getAllByName(one)),
                            List.of(InetAddress.getAllByName(other)));
        } catch (UnknownHostException e) {
            return false;
        }
    }
}
