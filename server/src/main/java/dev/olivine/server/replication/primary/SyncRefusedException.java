package dev.olivine.server.replication.primary;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.persistence.disk.DataException;

import java.io.IOException;
import java.io.OutputStream;

/** A replica cannot be served just now. The message is the error to send it, with its code. */
final class SyncRefusedException extends IOException {
    SyncRefusedException(String reply) {
        super(reply);
    }

    /** Returns the error for a snapshot that could not be taken. */
    static SyncRefusedException forSnapshot(IOException cause) {
        return new SyncRefusedException(
                "ERR Cannot take a snapshot: " + DataException.describe(cause));
    }

    void sendTo(OutputStream out) throws IOException {
        out.write(
                ("-" + String.valueOf(getMessage()).replaceAll("\\R", " ") + "\r\n")
                        .getBytes(UTF_8));
    }
}
