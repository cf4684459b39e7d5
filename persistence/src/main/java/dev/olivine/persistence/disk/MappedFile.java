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
    ByteBuffer bytes();

    void sync() throws IOException;

    /** Deletes the file and frees its memory. Nobody may touch its bytes afterwards. */
    void delete() throws IOException;
}
