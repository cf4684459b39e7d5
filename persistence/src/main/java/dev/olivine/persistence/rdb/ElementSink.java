package dev.olivine.persistence.rdb;

import dev.olivine.storage.Element;

import java.io.IOException;

/** Takes the elements of one collection that is being read. */
public interface ElementSink {
    /**
     * Takes the next element. What its type lacks is empty, zero or no deadline. The views are set
     * again afterwards.
     *
     * @param value a field's, as is the deadline
     */
    void add(Element name, Element value, double score, long deadline) throws IOException;
}
