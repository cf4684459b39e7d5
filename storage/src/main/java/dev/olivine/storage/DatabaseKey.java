package dev.olivine.storage;

import org.jspecify.annotations.Nullable;

/**
 * A key together with its database, for use in hash maps. Its hash code is the key's seeded one, so
 * that a client cannot choose keys that collide.
 */
public record DatabaseKey(int database, Key key) {
    @Override
    public int hashCode() {
        return Long.hashCode(key.hash()) + database;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DatabaseKey that
                && database == that.database
                && key.equals(that.key);
    }
}
