package dev.olivine.server.session;

import java.io.IOException;
import java.io.OutputStream;

/** A last reply that is too large to hold in memory. */
public interface StreamedReply {
    /** Writes all of it, straight to the client. No shard is locked. */
    void writeTo(OutputStream out) throws IOException;
}
