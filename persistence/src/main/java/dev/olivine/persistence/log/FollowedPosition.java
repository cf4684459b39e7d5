package dev.olivine.persistence.log;

/**
 * How far some effects have come in a primary's stream: the offset after them, and the database
 * that is selected there. It is mutable, because a replica notes one for every unit.
 */
public final class FollowedPosition {
    private long offset = -1;
    private int database;

    public long offset() {
        return offset;
    }

    public int database() {
        return database;
    }

    public void set(long offset, int database) {
        this.offset = offset;
        this.database = database;
    }

    public void advanceTo(FollowedPosition other) {
        if (other.offset > offset) {
            set(other.offset, other.database);
        }
    }

    public void clear() {
        offset = -1;
    }
}
