package dev.olivine.search.index;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.IntConsumer;

/**
 * The numbers of one NUMERIC field, or the latitudes of a GEO field.
 *
 * <p>They lie unsorted in buckets, each for a range of values. One writer appends, and replaces a
 * full bucket by two new ones, the upper one first. So a query that takes no lock may meet a
 * document twice, but misses none.
 */
public final class NumberIndex {
    private static final int SPLIT_SIZE = 256;

    /** An id and a number, in arrays that are two thirds full, with a share of their bucket. */
    static final int ENTRY_BYTES = 20;

    private static final class NumberBucket {
        volatile int[] documents = new int[4];
        volatile double[] values = new double[4];
        volatile int size;

        void add(int document, double value) {
            int count = size;
            if (count == documents.length) {
                documents = Arrays.copyOf(documents, 2 * count);
                values = Arrays.copyOf(values, 2 * count);
            }
            documents[count] = document;
            values[count] = value;
            size = count + 1;
        }
    }

    /** Each is under the least value that it may hold. */
    private final NavigableMap<Double, NumberBucket> buckets =
            new ConcurrentSkipListMap<>(Map.of(Double.NEGATIVE_INFINITY, new NumberBucket()));

    /**
     * Returns about how many numbers lie in a range, or any count above a limit if there are more.
     */
    public long estimate(double min, double max, long limit) {
        long count = 0;
        for (NumberBucket bucket : overlapping(min, max)) {
            count += bucket.size;
            if (count > limit) {
                break;
            }
        }
        return count;
    }

    /** Visits the documents that have a number in a range, with both ends included, in no order. */
    public void forEach(double min, double max, IntConsumer visitor) {
        for (NumberBucket bucket : overlapping(min, max)) {
            int size = bucket.size;
            int[] documents = bucket.documents;
            double[] values = bucket.values;
            for (int i = 0; i < size; i++) {
                if (values[i] >= min && values[i] <= max) {
                    visitor.accept(documents[i]);
                }
            }
        }
    }

    void add(int document, double value) {
        Map.Entry<Double, NumberBucket> entry = Objects.requireNonNull(buckets.floorEntry(value));
        NumberBucket bucket = entry.getValue();
        bucket.add(document, value);
        // A bucket of equal numbers cannot be split, and is tried again only once it has doubled.
        if (bucket.size >= SPLIT_SIZE && Integer.bitCount(bucket.size) == 1) {
            split(entry.getKey(), bucket);
        }
    }

    private Collection<NumberBucket> overlapping(double min, double max) {
        // Adding zero turns -0, which the map orders before 0, into 0.
        return min > max
                ? List.of()
                : buckets.subMap(
                                Objects.requireNonNull(buckets.floorKey(min + 0.0)),
                                true,
                                max + 0.0,
                                true)
                        .values();
    }

    private void split(double least, NumberBucket bucket) {
        double[] sorted = Arrays.copyOf(bucket.values, bucket.size);
        Arrays.sort(sorted);
        int middle = sorted.length / 2;
        while (middle < sorted.length && sorted[middle] == sorted[0]) {
            middle++;
        }
        if (middle == sorted.length) {
            return;
        }
        NumberBucket lower = new NumberBucket();
        NumberBucket upper = new NumberBucket();
        for (int i = 0; i < sorted.length; i++) {
            (bucket.values[i] < sorted[middle] ? lower : upper)
                    .add(bucket.documents[i], bucket.values[i]);
        }
        buckets.put(sorted[middle], upper);
        buckets.put(least, lower);
    }
}
