package dev.olivine.server.replication.primary;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;

/**
 * A replica or the taker of a backup cannot be served just now. The message says why.
 *
 * <p>A replica is refused with the code NOMASTERLINK, whatever the cause, because Valkey and Redis
 * then log the reason and wait a second. They take ERR to mean that there is no PSYNC, try SYNC,
 * and connect again at once, a thousand times a second.
 */
public final class SyncRefusedException extends IOException {
    SyncRefusedException(String reason) {
        super(reason);
    }

    /** Returns the refusal for a snapshot that could not be taken. */
    public static SyncRefusedException forSnapshot(String cause) {
        return new SyncRefusedException("Cannot take a snapshot: " + cause);
    }

    /** Returns the error, with its code, for a replica or else for the taker of a backup. */
    public String reply(boolean toReplica) {
        return (toReplica ? "NOMASTERLINK " : "ERR ")
                + String.valueOf(getMessage()).replaceAll("\\R", " ");
    }

    void sendTo(OutputStream out, boolean toReplica) throws IOException {
        out.write(("-" + reply(toReplica) + "\r\n").getBytes(UTF_8));
    }
}
