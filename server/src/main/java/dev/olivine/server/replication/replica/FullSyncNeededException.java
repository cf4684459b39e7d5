package dev.olivine.server.replication.replica;

import java.io.IOException;

/**
 * A command or transaction of the stream does not fit in the memory for clients. Its result may
 * well fit in that for data, since a queued transaction takes several times what its primary
 * needed, so the replica asks for a snapshot instead of halting.
 */
final class FullSyncNeededException extends IOException {
    FullSyncNeededException(long offset) {
        super(
                "its command or transaction after offset %d is larger than the room for clients here, so a full sync follows"
                        .formatted(offset));
    }
}
