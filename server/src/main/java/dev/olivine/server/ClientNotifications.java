package dev.olivine.server;

import dev.olivine.server.config.value.EventClasses;
import dev.olivine.server.engine.ClientEvents;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.engine.blocking.BlockedClients;
import dev.olivine.server.events.keyspace.KeyspaceNotifier;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.events.tracking.Invalidator;
import dev.olivine.server.events.tracking.TrackingTable;
import dev.olivine.storage.Key;

import org.jspecify.annotations.Nullable;

import java.util.function.Supplier;

/** The {@link ClientEvents} of a running server. */
record ClientNotifications(
        ChannelRegistry channels,
        Supplier<EventClasses> eventClasses,
        TrackingTable tracking,
        BlockedClients blockedClients,
        boolean isClustered)
        implements ClientEvents {
    /**
     * Returns those of a cluster's follower. Caches hear of its changes, but keyspace events come
     * from the leader alone.
     */
    ClientNotifications withoutKeyspaceEvents() {
        return new ClientNotifications(
                channels, () -> EventClasses.NONE, tracking, blockedClients, isClustered);
    }

    @Override
    public @Nullable KeyspaceNotifier newNotifier(UnitOfWork work) {
        if (!channels.hasSubscribers() || eventClasses.get().letters().isEmpty()) {
            return null;
        }
        return new KeyspaceNotifier(eventClasses.get(), channels, isClustered, work::finalPosition);
    }

    @Override
    public @Nullable Invalidator newInvalidator(long client) {
        return tracking.isInUse() ? new Invalidator(tracking, client) : null;
    }

    @Override
    public void keyLost(int database, Key key) {
        blockedClients.endWaitsOnLostKey(database, key);
    }
}
