package dev.olivine.persistence.rdb;

import dev.olivine.storage.Bytes;

import java.io.IOException;

/** Takes the elements of one collection that is being read. */
public interface ElementSink {
    /**
     * Takes the next element. What its type lacks is empty, zero or no deadline.
     *
     * @param value a field's, as is the deadline
     */
    void add(Bytes name, Bytes value, double score, long deadline) throws IOException;
}
