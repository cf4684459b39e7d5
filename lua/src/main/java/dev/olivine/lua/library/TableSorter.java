package dev.olivine.lua.library;

import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.Meter;
import dev.olivine.lua.vm.LuaCall;
import dev.olivine.lua.vm.LuaFunction;
import dev.olivine.lua.vm.Metamethods;

import org.jspecify.annotations.Nullable;

/**
 * {@code table.sort}: a quicksort in place, around the median of three.
 *
 * <p>Scripts see where equal items end up, each call of their comparator, and whether a comparator
 * that is no order gets an error. The comparisons and swaps are therefore those of Lua 5.1, in its
 * sequence, even where they read one item past the range.
 *
 * <p>No item but the pivot is held here during a comparison. The comparator could remove it from
 * the table, and no census would then count it.
 */
final class TableSorter {
    /** The call's index of the pivot, where a census finds it. */
    private static final int PIVOT = 3;

    private final LuaCall call;
    private final Meter meter;
    private final LuaTable table;
    private final @Nullable LuaFunction comparator;

    private TableSorter(LuaCall call) {
        this.call = call;
        meter = call.meter();
        table = call.table(1);
        comparator = call.isNil(2) ? null : call.function(2);
    }

    static int sort(LuaCall call) {
        TableSorter sorter = new TableSorter(call);
        call.setCount(PIVOT);
        sorter.sortAll();
        return 0;
    }

    /** The shorter side goes first, so at most one range waits for each bit of the length. */
    private void sortAll() {
        int first = 1;
        int last = table.length();
        int[] waiting = new int[2 * (Integer.SIZE - Integer.numberOfLeadingZeros(last) + 1)];
        int top = 0;
        while (true) {
            if (orderSamples(first, last)) {
                int split = partition(first, last);
                if (split - first < last - split) {
                    waiting[top++] = split + 1;
                    waiting[top++] = last;
                    last = split - 1;
                } else {
                    waiting[top++] = first;
                    waiting[top++] = split - 1;
                    first = split + 1;
                }
            } else if (top > 0) {
                last = waiting[--top];
                first = waiting[--top];
            } else {
                return;
            }
        }
    }

    /** Orders the first, middle and last item, and returns whether the range has any others. */
    private boolean orderSamples(int first, int last) {
        int count = last - first + 1;
        if (count >= 2) {
            order(first, last);
        }
        int middle = (first + last) >>> 1;
        if (count >= 3 && !order(first, middle)) {
            order(middle, last);
        }
        return count > 3;
    }

    /** Swaps two items if the later is less, and returns whether it did. */
    private boolean order(int earlier, int later) {
        boolean isReversed = isLess(table.get(later), table.get(earlier));
        if (isReversed) {
            swap(earlier, later);
        }
        return isReversed;
    }

    /** Splits a range around its middle item, and returns where that item ends up. */
    private int partition(int first, int last) {
        int middle = (first + last) >>> 1;
        int parked = last - 1;
        Object pivot = table.get(middle);
        call.set(PIVOT, pivot);
        swap(middle, parked);
        int up = first;
        int down = parked;
        while (true) {
            while (isLess(table.get(++up), pivot)) {
                requireOrder(up <= last);
            }
            while (isLess(pivot, table.get(--down))) {
                requireOrder(down >= first);
            }
            if (down < up) {
                swap(parked, up);
                return up;
            }
            swap(up, down);
        }
    }

    private void swap(int one, int other) {
        Object item = table.get(one);
        table.set(one, table.get(other));
        table.set(other, item);
    }

    private boolean isLess(@Nullable Object left, @Nullable Object right) {
        if (comparator == null) {
            meter.spend(1);
            return Metamethods.isLess(call, left, right);
        }
        return call.test(comparator, left, right);
    }

    private static void requireOrder(boolean isInRange) {
        if (!isInRange) {
            throw LuaError.of("invalid order function for sorting");
        }
    }
}
