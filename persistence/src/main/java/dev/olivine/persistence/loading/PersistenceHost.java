package dev.olivine.persistence.loading;

import dev.olivine.persistence.log.Replayer;
import dev.olivine.persistence.log.StoredValues;

import java.util.concurrent.ThreadFactory;

/** What persistence needs from the server around it. */
public interface PersistenceHost {
    /** A replayer that starts in database 0, outside any transaction. */
    Replayer newReplayer(StoredValues values);

    /** The size past which loading stops, rather than exhaust the heap. */
    long maxLoadBytes();

    /** Makes platform threads of one name, whose end the server waits for when it closes. */
    ThreadFactory threads(String name);

    /** The keyspace can no longer be trusted, and the server must end. */
    void abort(Throwable cause);
}
