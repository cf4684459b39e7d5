package dev.olivine.server.frontend.network;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/**
 * Applies {@code maxmemory-clients}: closes the largest clients while all together hold too much.
 */
final class ClientEviction {
    /** As in Valkey, so that a mistaken limit does not close the client that comes to repair it. */
    private static final long MIN_LIMIT_BYTES = 128 * 1024;

    /** A connection and its size at one moment, since that may change during a sort. */
    private record SizedConnection(Connection connection, long bytes) {}

    private ClientEviction() {}

    static void enforceLimit(Collection<Connection> connections, Settings settings) {
        long limitBytes =
                settings.get(SettingCatalog.MAXMEMORY_CLIENTS)
                        .bytesOf(settings.get(SettingCatalog.MAXMEMORY));
        if (limitBytes == 0) {
            return;
        }
        List<SizedConnection> candidates = new ArrayList<>();
        long excessBytes = -Math.max(limitBytes, MIN_LIMIT_BYTES);
        for (Connection connection : connections) {
            long bytes = connection.pendingBytes();
            excessBytes += bytes;
            if (bytes > 0 && connection.isEvictable()) {
                candidates.add(new SizedConnection(connection, bytes));
            }
        }
        candidates.sort(Comparator.comparingLong(SizedConnection::bytes));
        while (excessBytes > 0 && !candidates.isEmpty()) {
            SizedConnection largest = candidates.removeLast();
            largest.connection().evict();
            excessBytes -= largest.bytes();
        }
    }
}
