package dev.olivine.server.dispatch.api;

import dev.olivine.storage.value.Entry;

/**
 * Collects the values that a command is about to read, so that those on disk are fetched before it
 * locks.
 */
public interface NeededValues {
    void need(Entry entry);

    /** Returns the size of what is needed and not yet fetched. */
    long missingBytes();

    /**
     * Returns whether so much is needed that the command will be refused, so naming more is of no
     * use.
     */
    boolean isOverdrawn();
}
