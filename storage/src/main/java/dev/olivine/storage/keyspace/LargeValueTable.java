package dev.olivine.storage.keyspace;

import static dev.olivine.storage.table.TableSegment.NEVER;

import dev.olivine.storage.Key;
import dev.olivine.storage.table.ArraySizes;
import dev.olivine.storage.table.PackedEntry;
import dev.olivine.storage.value.LargeMemberTable;
import dev.olivine.storage.value.LargeString;
import dev.olivine.storage.value.LargeValue;
import dev.olivine.storage.value.ModuleBody;

import org.jspecify.annotations.Nullable;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * The large values of one table. The entry of each holds a number that finds it here, since a slab
 * can hold no reference. The shard's lock guards it.
 */
final class LargeValueTable {
    private static final int HOLDER_BYTES = 112;

    /** One value in its table. */
    static final class Holder {
        final int number;
        final Key key;
        final LargeValue body;

        /** The charge for the latest fork that a snapshot took of this value. */
        @Nullable SnapshotMemoryCharge charge;

        /** Whether the value now belongs to another key. */
        boolean isMoved;

        private long countedBytes;
        private boolean isRedisOnly;

        /** No field has a deadline before this. */
        private long earliest = NEVER;

        private Holder(int number, Key key, LargeValue body) {
            this.number = number;
            this.key = key;
            this.body = body;
        }
    }

    private @Nullable Holder[] holders = new Holder[1];
    private int numbersUsed;
    private final Deque<Integer> freeNumbers = new ArrayDeque<>();

    /** The hashes that have fields with deadlines. */
    private final NavigableSet<Holder> expiring =
            new TreeSet<>(
                    Comparator.<Holder>comparingLong(holder -> holder.earliest)
                            .thenComparingInt(holder -> holder.number));

    /**
     * How many values there are of each module type, by its name. It is null until there is one.
     */
    private @Nullable Map<String, Integer> moduleValues;

    private long heapBytes;
    private int redisOnlyValues;

    long heapBytes() {
        return heapBytes;
    }

    int withFieldDeadlines() {
        return expiring.size();
    }

    boolean hasRedisOnlyState() {
        return redisOnlyValues > 0;
    }

    Set<String> moduleTypeNames() {
        return moduleValues == null ? Set.of() : moduleValues.keySet();
    }

    Holder of(PackedEntry packed) {
        return get(packed.bodyNumber());
    }

    Holder get(int number) {
        return Objects.requireNonNull(holders[number]);
    }

    /** Returns the probable value for a number, to a caller that holds no lock. */
    @Nullable LargeValue guess(int number) {
        @Nullable Holder[] seen = holders;
        Holder holder = seen == null ? null : seen[number & (seen.length - 1)];
        return holder == null ? null : holder.body;
    }

    /** Returns the large strings as they are now, by their entries. */
    Function<PackedEntry, @Nullable LargeValue> strings() {
        @Nullable LargeValue[] strings = new LargeValue[numbersUsed];
        for (int number = 0; number < numbersUsed; number++) {
            Holder holder = holders[number];
            strings[number] =
                    holder != null && holder.body instanceof LargeString ? holder.body : null;
        }
        return entry -> entry.hasBody() ? strings[entry.bodyNumber()] : null;
    }

    Holder add(Key key, LargeValue body) {
        int number = freeNumbers.isEmpty() ? numbersUsed++ : freeNumbers.pop();
        if (number == holders.length) {
            holders = Arrays.copyOf(holders, 2 * number);
        }
        Holder holder = new Holder(number, key.copy(), body);
        holders[number] = holder;
        countModuleValue(body, 1);
        update(holder);
        return holder;
    }

    void remove(Holder holder) {
        holders[holder.number] = null;
        countModuleValue(holder.body, -1);
        freeNumbers.push(holder.number);
        expiring.remove(holder);
        heapBytes -= holder.countedBytes;
        redisOnlyValues -= holder.isRedisOnly ? 1 : 0;
        if (holder.charge != null) {
            holder.charge.chargeAll();
        }
    }

    /** Counts a value's size and earliest field deadline again, after it has changed. */
    void update(Holder holder) {
        long bytes =
                HOLDER_BYTES
                        + ArraySizes.heapBytesOfCopy(holder.key.length())
                        + holder.body.heapBytes();
        heapBytes += bytes - holder.countedBytes;
        holder.countedBytes = bytes;
        if (holder.body.hasRedisOnlyState() != holder.isRedisOnly) {
            holder.isRedisOnly = !holder.isRedisOnly;
            redisOnlyValues += holder.isRedisOnly ? 1 : -1;
        }
        long earliest =
                holder.body instanceof LargeMemberTable fields
                        ? fields.deadlines.earliest()
                        : NEVER;
        if (earliest != holder.earliest) {
            expiring.remove(holder);
            holder.earliest = earliest;
            if (earliest != NEVER) {
                expiring.add(holder);
            }
        }
        if (holder.charge != null) {
            holder.charge.charge();
        }
    }

    /**
     * Returns a hash that may have a field whose deadline is before a time, or null if none has.
     */
    @Nullable Key dueBefore(long time) {
        return expiring.isEmpty() || expiring.first().earliest >= time
                ? null
                : expiring.first().key;
    }

    private void countModuleValue(LargeValue body, int change) {
        if (body instanceof ModuleBody<?> module) {
            moduleValues = moduleValues == null ? new HashMap<>() : moduleValues;
            moduleValues.merge(module.type().name(), change, (a, b) -> a + b == 0 ? null : a + b);
        }
    }
}
