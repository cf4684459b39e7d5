package dev.olivine.server.replication.primary;

import dev.olivine.persistence.backlog.StreamPosition;

/**
 * What a replica has asked for.
 *
 * @param known where its data stands, or {@link StreamPosition#NONE} if it wants a full sync
 * @param isPsync false for the older SYNC, which gets no offsets and need not acknowledge any
 */
public record SyncRequest(StreamPosition known, boolean isPsync) {}
