package dev.olivine.server.session;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * A last reply that is too large to hold in memory, or that has no end: a snapshot, or a replica's
 * stream.
 */
public interface StreamedReply {
    /**
     * Writes all of it, straight to the client. No shard is locked.
     *
     * @param in what the client sends meanwhile. Nobody may still be reading it when this returns.
     */
    void writeTo(InputStream in, OutputStream out) throws IOException;
}
