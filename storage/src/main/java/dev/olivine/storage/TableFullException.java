package dev.olivine.storage;

/**
 * A hash, set or sorted set, or one shard of a database, has reached a limit of its table. The
 * element was not added.
 */
public final class TableFullException extends RuntimeException {
    public TableFullException(String limit) {
        super("a collection can hold about " + limit + "; spread them over several keys");
    }
}
