package dev.olivine.persistence.disk;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A file that is shared with memory. A byte that is put in it outlives the process at once. A power
 * cut may leave each page as it was at any time since the last sync.
 *
 * <p>The JVM throws an {@link InternalError} at an access that the system cannot serve: if somebody
 * has cut the file short, or if it shares blocks with a copy or a snapshot and the disk is full.
 */
public interface MappedFile {
    /**
     * Throws the error of any store that this thread has made and that failed. Compiled code skips
     * such a store and runs on, so until this returns the bytes may be the old ones.
     */
    static void checkStores() {
        // HotSpot throws a pending fault as any native method returns, and this is a cheap one.
        var _ = Thread.holdsLock(MappedFile.class);
    }

    ByteBuffer bytes();

    void sync() throws IOException;

    /** Deletes the file and frees its memory. Nobody may touch its bytes afterwards. */
    void delete() throws IOException;
}
