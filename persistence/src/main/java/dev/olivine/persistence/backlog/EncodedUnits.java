package dev.olivine.persistence.backlog;

/**
 * Commands as RESP, in the order of the log. Unless they are messages, they begin with a SELECT.
 */
public interface EncodedUnits {
    /** Takes runs of bytes. */
    interface RunSink {
        void accept(byte[] bytes, int offset, int length);
    }

    long size();

    /** Returns the database that is selected at the end. */
    int database();

    /**
     * Passes the bytes on, without the first SELECT if that would change nothing.
     *
     * @param selectedDatabase negative if none is selected
     */
    void copyTo(RunSink sink, int selectedDatabase);
}
