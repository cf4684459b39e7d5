package dev.olivine.storage;

/**
 * Hears of a unit's changes to values, as they happen. What it is shown lasts only for the call.
 */
public interface Observer {
    void written(int database, Entry entry);

    void deleted(int database, Key key);

    void expired(int database, Key key);

    /** The database was emptied, or exchanged for another. */
    void replaced(int database);
}
