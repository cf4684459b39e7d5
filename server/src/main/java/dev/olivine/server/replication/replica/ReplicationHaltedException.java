package dev.olivine.server.replication.replica;

import java.io.IOException;

/** A failure that connecting again would only repeat. The message says why, for the operator. */
final class ReplicationHaltedException extends IOException {
    ReplicationHaltedException(String message) {
        super(message);
    }
}
