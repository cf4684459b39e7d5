package dev.olivine.persistence.disk;

import java.io.Closeable;
import java.io.IOException;

/** Keeps other servers out of a data directory until it is closed or the process ends. */
public interface DirectoryLock extends Closeable {
    /**
     * Takes the lock again if the system has dropped it, as it does when any code in this process
     * opens and closes the lock file. The holder calls it now and then.
     */
    default void renew() throws IOException {}
}
