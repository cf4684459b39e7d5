package dev.olivine.search.aggregate;

import static dev.olivine.search.schema.SearchArguments.badArgument;
import static dev.olivine.search.schema.SearchArguments.refusal;
import static dev.olivine.search.schema.SearchArguments.unsupported;

import dev.olivine.search.expression.RowValues;
import dev.olivine.search.schema.SearchArguments;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.CommandException;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** The functions of REDUCE. All are exact, even those that Redis estimates. */
final class Reducers {
    private static final int MAX_SAMPLE = 1000;
    private static final int SET_ENTRY_BYTES = 64;

    /** One reducer's state for one group. */
    interface Reduction {
        void add(AggregateRow row);

        Object result();
    }

    private Reducers() {}

    /** Checks a reducer's arguments, and returns what makes its state for each group. */
    static Supplier<Reduction> bind(String function, List<String> words, RowLayout input) {
        ReducerArguments given =
                new ReducerArguments(function.toUpperCase(Locale.ROOT), words, input);
        return switch (given.name()) {
            case "COUNT" -> {
                if (!words.isEmpty()) {
                    throw new CommandException("Count accepts 0 values only");
                }
                yield RowCount::new;
            }
            case "SUM" -> moments(given, all -> all.count == 0 ? Double.NaN : all.sum);
            case "AVG" -> moments(given, all -> all.sum / all.count);
            case "MIN" -> moments(given, all -> all.min);
            case "MAX" -> moments(given, all -> all.max);
            case "STDDEV" ->
                    moments(
                            given,
                            all -> all.count < 2 ? 0 : Math.sqrt(all.squares / (all.count - 1)));
            case "COUNT_DISTINCT", "COUNT_DISTINCTISH", "TOLIST" -> {
                int slot = given.property(1, 1);
                boolean lists = given.name().equals("TOLIST");
                yield () -> new DistinctValues(slot, lists);
            }
            case "QUANTILE" -> {
                int slot = given.property(2, 3); // The third is the resolution of Redis's estimate.
                double share = given.number(1, "Percentage must be between 0.0 and 1.0");
                yield () -> new ExactQuantile(slot, share);
            }
            case "RANDOM_SAMPLE" -> {
                int slot = given.property(2, 2);
                int size = (int) given.number(MAX_SAMPLE, "Sample size too large");
                yield () -> new ReservoirSample(slot, size);
            }
            case "FIRST_VALUE" -> firstValue(given);
            case "COLLECT", "HLL", "HLL_SUM" -> throw unsupported("the reducer " + given.name());
            default -> throw refusal("No such reducer: %s", function);
        };
    }

    private record ReducerArguments(String name, List<String> words, RowLayout input) {
        /** Returns the slot that the first word names, if there are from min to max words. */
        int property(int min, int max) {
            if (words.size() < min) {
                throw new CommandException("Missing arguments for " + name);
            } else if (words.size() > max) {
                throw badArgument(name, "Unknown argument");
            }
            return slotAt(0);
        }

        int slotAt(int index) {
            return input.find(
                    RowLayout.withoutAt(words.get(index)),
                    "Property `%s` not present in document or pipeline");
        }

        /** Returns the second word. */
        double number(double max, String outOfRange) {
            double number = SearchArguments.number(Utf8.bytes(words.get(1)));
            if (Double.isNaN(number)) {
                throw badArgument(name, "Could not convert argument to expected type");
            } else if (number < 0 || number > max) {
                throw new CommandException(outOfRange);
            }
            return number;
        }

        boolean has(int index, String keyword) {
            return index < words.size() && words.get(index).equalsIgnoreCase(keyword);
        }
    }

    private static Supplier<Reduction> moments(
            ReducerArguments given, ToDoubleFunction<NumberMoments> result) {
        int slot = given.property(1, 1);
        return () -> new NumberMoments(slot, result);
    }

    private static Supplier<Reduction> firstValue(ReducerArguments given) {
        if (!given.has(1, "BY")) {
            int slot = given.property(1, 1);
            return () -> new FirstValue(slot, slot, 0);
        }
        int slot = given.property(3, given.has(3, "ASC") || given.has(3, "DESC") ? 4 : 3);
        int sortSlot = given.slotAt(2);
        return () -> new FirstValue(slot, sortSlot, given.has(3, "DESC") ? -1 : 1);
    }

    private static final class RowCount implements Reduction {
        private double count;

        @Override
        public void add(AggregateRow row) {
            count++;
        }

        @Override
        public Object result() {
            return count;
        }
    }

    /** It takes the elements of a list one by one, and passes over what is no number. */
    private abstract static class NumberReduction implements Reduction {
        private final int slot;

        NumberReduction(int slot) {
            this.slot = slot;
        }

        @Override
        public final void add(AggregateRow row) {
            addValue(row.get(slot), row);
        }

        abstract void addNumber(double number, AggregateRow row);

        private void addValue(@Nullable Object value, AggregateRow row) {
            Double number = RowValues.number(value);
            if (number != null) {
                addNumber(number, row);
            } else if (value instanceof List<?> list) {
                row.step(list.size());
                list.forEach(element -> addValue(element, row));
            }
        }
    }

    private static final class NumberMoments extends NumberReduction {
        private final ToDoubleFunction<NumberMoments> result;
        long count;
        double sum;
        double min = Double.POSITIVE_INFINITY;
        double max = Double.NEGATIVE_INFINITY;
        double mean;

        /** The sum of squared distances from the mean, by Welford's method. */
        double squares;

        NumberMoments(int slot, ToDoubleFunction<NumberMoments> result) {
            super(slot);
            this.result = result;
        }

        @Override
        void addNumber(double number, AggregateRow row) {
            sum += number;
            min = Math.min(min, number);
            max = Math.max(max, number);
            double distance = number - mean;
            mean += distance / ++count;
            squares += distance * (number - mean);
        }

        @Override
        public Object result() {
            return result.applyAsDouble(this);
        }
    }

    private static final class ExactQuantile extends NumberReduction {
        private final double share;
        private double[] numbers = new double[4];
        private int count;

        ExactQuantile(int slot, double share) {
            super(slot);
            this.share = share;
        }

        @Override
        void addNumber(double number, AggregateRow row) {
            if (count == numbers.length) {
                row.spend(2L * Double.BYTES * count);
                numbers = Arrays.copyOf(numbers, 2 * count);
            }
            numbers[count++] = number;
        }

        @Override
        public Object result() {
            Arrays.sort(numbers, 0, count);
            return count == 0
                    ? Double.NaN
                    : numbers[Math.max((int) Math.ceil(share * count) - 1, 0)];
        }
    }

    private static final class DistinctValues implements Reduction {
        private final Set<Object> values = new LinkedHashSet<>();
        private final int slot;
        private final boolean lists;

        DistinctValues(int slot, boolean lists) {
            this.slot = slot;
            this.lists = lists;
        }

        @Override
        public void add(AggregateRow row) {
            Object value = row.getOrNull(slot);
            row.step(RowValues.heapBytes(value) / 64);
            for (Object each : lists && value instanceof List<?> list ? list : List.of(value)) {
                if (!RowValues.isNull(each) && values.add(each)) {
                    row.spend(SET_ENTRY_BYTES);
                }
            }
        }

        @Override
        public Object result() {
            return lists ? List.copyOf(values) : (Object) (double) values.size();
        }
    }

    /** It takes the elements of a list one by one, so that lists never nest. */
    private static final class ReservoirSample implements Reduction {
        private final List<Object> sample = new ArrayList<>();
        private final int slot;
        private final int size;
        private long seen;

        ReservoirSample(int slot, int size) {
            this.slot = slot;
            this.size = size;
        }

        @Override
        public void add(AggregateRow row) {
            Object value = row.get(slot);
            if (value instanceof List<?> list) {
                list.forEach(element -> offer(element, row));
            } else if (value != null) {
                offer(value, row);
            }
        }

        @Override
        public Object result() {
            return sample;
        }

        private void offer(Object value, AggregateRow row) {
            row.step(1);
            long place = ThreadLocalRandom.current().nextLong(++seen);
            if (sample.size() < size) {
                row.spend(SET_ENTRY_BYTES);
                sample.add(value);
            } else if (place < size) {
                sample.set((int) place, value);
            }
        }
    }

    private static final class FirstValue implements Reduction {
        private final int slot;
        private final int sortSlot;
        private final int direction;
        private Object value = RowValues.NULL;
        private @Nullable Object sortKey;

        /**
         * The direction is 1 for the least sort key, -1 for the greatest, and 0 for the first row.
         */
        FirstValue(int slot, int sortSlot, int direction) {
            this.slot = slot;
            this.sortSlot = sortSlot;
            this.direction = direction;
        }

        @Override
        public void add(AggregateRow row) {
            Object key = row.getOrNull(sortSlot);
            if (sortKey == null
                    || (direction != 0
                            && !RowValues.isNull(key)
                            && (RowValues.isNull(sortKey)
                                    || direction * Integer.signum(RowValues.compare(key, sortKey))
                                            < 0))) {
                sortKey = key;
                value = row.getOrNull(slot);
            }
        }

        @Override
        public Object result() {
            return value;
        }
    }
}
