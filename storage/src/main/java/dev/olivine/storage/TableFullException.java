package dev.olivine.storage;

/** A collection, or one shard of a database, has no room for more. Nothing was added. */
public final class TableFullException extends RuntimeException {
    public TableFullException(String holder, String limit) {
        super(
                holder
                        + " holds at most "
                        + limit
                        + ", and this could pass that; spread them over several keys");
    }
}
