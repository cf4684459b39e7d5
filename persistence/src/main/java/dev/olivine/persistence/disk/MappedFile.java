package dev.olivine.persistence.disk;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A file that is shared with memory. A byte that is put in it outlives the process at once. A power
 * cut may leave each page as it was at any time since the last sync.
 */
public interface MappedFile {
    ByteBuffer bytes();

    void sync() throws IOException;

    /** Deletes the file and frees its memory. Nobody may touch its bytes afterwards. */
    void delete() throws IOException;
}
