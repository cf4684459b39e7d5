package dev.olivine.storage.keyspace;

import dev.olivine.storage.AccessTracking;
import dev.olivine.storage.Key;
import dev.olivine.storage.table.PackedEntry;
import dev.olivine.storage.table.TableSegment;

import org.jspecify.annotations.Nullable;

import java.util.Objects;
import java.util.function.IntPredicate;

/**
 * Some keys of one table, with what eviction ranks them by. The object is used again for each draw,
 * which is good only while its shard stays locked.
 */
public final class EvictionSample {
    public static final int MAX_KEYS = 32;

    private final long[] locators = new long[MAX_KEYS];
    private final int[] uses = new int[MAX_KEYS];
    private @Nullable KeyTable table;
    private AccessTracking tracking = AccessTracking.RECENCY;
    private long now;
    private int database;
    private int size;

    /** Draws up to {@code count} keys from one of the given databases that is not a mirror. */
    public void draw(
            LockedKeyspace locked,
            int shardIndex,
            int count,
            boolean onlyExpiring,
            IntPredicate databases) {
        Shard shard = locked.shard(shardIndex);
        database =
                shard.drawDatabase(
                        onlyExpiring, each -> databases.test(each) && !locked.isMirror(each));
        KeyTable drawn = database < 0 ? null : shard.table(database);
        size = 0;
        if (drawn != null) {
            size =
                    drawn.directory.sample(
                            shard.random, onlyExpiring, locators, Math.min(count, MAX_KEYS));
            readUses(locked, drawn);
        }
    }

    /**
     * Makes a key that was drawn earlier the whole sample. Returns false if it has been removed or
     * moved since. This is no use of it.
     */
    public boolean drawAgain(LockedKeyspace locked, int shardIndex, int database, long locator) {
        KeyTable holder = locked.shard(shardIndex).table(database);
        if (holder == null || !holder.directory.holds(locator)) {
            return false;
        }
        this.database = database;
        locators[0] = locator;
        size = 1;
        readUses(locked, holder);
        return true;
    }

    /** Lets go of the table, which a flush may be about to drop. */
    public void clear() {
        table = null;
        size = 0;
    }

    public int size() {
        return size;
    }

    public int database() {
        return database;
    }

    /** It means something only while frequency is not tracked. */
    public long usedAtMillis(int index) {
        return tracking.usedAtMillis(uses[index], now);
    }

    /** It means something only while frequency is tracked. */
    public int frequency(int index) {
        return tracking.frequency(uses[index], now);
    }

    /** Returns what {@link #drawAgain} takes. Unlike the sample, it may be kept. */
    public long locator(int index) {
        return locators[index];
    }

    public long deadline(int index) {
        return entry(index).deadline();
    }

    public Key copyKey(LockedKeyspace locked, int index) {
        return locked.keyspace.key(entry(index).key()).copy();
    }

    /** The loop does nothing else, so that the processor waits for all the entries at once. */
    private void readUses(LockedKeyspace locked, KeyTable from) {
        for (int index = 0; index < size; index++) {
            uses[index] = from.entry(TableSegment.addressIn(locators[index])).use();
        }
        table = from;
        tracking = locked.keyspace.accessTracking;
        now = locked.keyspace.approximateNow.get();
    }

    private PackedEntry entry(int index) {
        return Objects.requireNonNull(table).entry(TableSegment.addressIn(locators[index]));
    }
}
