package dev.olivine.server.engine;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;

/**
 * What a unit of work does so that values can leave memory. With {@code values-on-disk} it is a
 * {@link ValueOffloader}, and otherwise {@link #NONE}.
 */
interface ValueOffloading {
    /** Keeps every value in memory. */
    ValueOffloading NONE =
            new ValueOffloading() {
                @Override
                public void noteSet(int database, Key key) {}

                @Override
                public boolean logArgument(int database, Key key, Bytes value) {
                    return false;
                }

                @Override
                public boolean dropSome() {
                    return false;
                }
            };

    /** Hears of a string that was stored, and logged as a SET. */
    void noteSet(int database, Key key);

    /** See {@link UnitOfWork#logArgument}. */
    boolean logArgument(int database, Key key, Bytes value);

    /** Frees some memory, with no shard locked. Returns false if there is nothing to drop. */
    boolean dropSome();
}
