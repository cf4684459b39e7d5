package dev.olivine.persistence.loading;

import dev.olivine.persistence.log.Replayer;
import dev.olivine.persistence.log.StoredValues;

import java.util.concurrent.ThreadFactory;

/** What persistence needs from the server around it. */
public interface PersistenceHost {
    /** Returns a replayer that starts in database 0, outside any transaction. */
    Replayer newReplayer(StoredValues values);

    /** Returns the size past which loading stops, rather than exhaust the heap. */
    long maxLoadBytes();

    /** Makes platform threads of one name, whose end the server waits for when it closes. */
    ThreadFactory threads(String name);

    /** Ends the server, because the keyspace can no longer be trusted. */
    void abort(Throwable cause);
}
