package dev.olivine.search.aggregate;

import static dev.olivine.search.schema.SearchArguments.nextInt;
import static dev.olivine.search.schema.SearchArguments.nextWords;
import static dev.olivine.search.schema.SearchArguments.refusal;

import dev.olivine.search.expression.RowValues;
import dev.olivine.search.match.QueryBudget;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.CommandException;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/**
 * SORTBY and LIMIT. As in Redis, those with no GROUPBY between them are one step, at the place of
 * the first.
 */
final class ArrangeStep implements AggregateStep {
    private static final int MAX_SORT_KEYS = 8;
    private static final int DEFAULT_SORTED_ROWS = 10;

    private record ArrivedRow(AggregateRow row, long arrival) {}

    private final List<String> names = new ArrayList<>();
    private final BitSet descending = new BitSet();
    private final int[] slots = new int[MAX_SORT_KEYS];

    /** The worst of the best so far is on top. */
    private final PriorityQueue<ArrivedRow> best =
            new PriorityQueue<>((first, second) -> compare(second, first));

    private long offset;
    private long count = DEFAULT_SORTED_ROWS;
    private boolean hasLimit;
    private long arrivals;

    void readLimit(Arguments arguments) {
        if (arguments.remaining() < 2) {
            throw new CommandException("LIMIT requires two arguments");
        }
        offset = nextInt(arguments, "LIMIT", 0, Integer.MAX_VALUE);
        count = nextInt(arguments, "LIMIT", 0, Integer.MAX_VALUE);
        hasLimit = true;
        if (count == 0 && offset != 0) {
            throw new CommandException("The `offset` of the LIMIT must be 0 when `num` is 0");
        }
    }

    void readSort(Arguments arguments) {
        if (sorts()) {
            throw new CommandException(
                    "Multiple SORTBY steps are not allowed. Sort multiple fields in a single step");
        }
        for (String word : nextWords(arguments, "SORTBY")) {
            if (word.startsWith("@")) {
                names.add(word.substring(1));
            } else if (sorts() && (word.equalsIgnoreCase("ASC") || word.equalsIgnoreCase("DESC"))) {
                descending.set(names.size() - 1, word.equalsIgnoreCase("DESC"));
            } else {
                throw refusal("MISSING ASC or DESC after sort field (%s)", word);
            }
        }
        if (names.size() > MAX_SORT_KEYS) {
            throw new CommandException("Cannot sort by more than " + MAX_SORT_KEYS + " fields");
        }
        int max = arguments.accept("MAX") ? nextInt(arguments, "MAX", 0, Integer.MAX_VALUE) : 0;
        if (max > 0) {
            count = max;
        } else if (!sorts() && !hasLimit) {
            count = Integer.MAX_VALUE;
        }
    }

    /** Returns the number of rows that it was given. */
    long arrivals() {
        return arrivals;
    }

    /**
     * Counts the row that would come after so many more, and returns true, if it would be dropped
     * whatever it holds.
     */
    boolean dropsUnseen(int pending) {
        boolean drops = count == 0 || (!sorts() && pending == 0 && !isInWindow(arrivals));
        arrivals += drops ? 1 : 0;
        return drops;
    }

    @Override
    public RowLayout bind(RowLayout input, QueryBudget budget) {
        for (int i = 0; i < names.size(); i++) {
            slots[i] = input.find(names.get(i), "Property `%s` not loaded nor in schema");
        }
        return input;
    }

    @Override
    public void accept(AggregateRow row, Consumer<AggregateRow> next) {
        ArrivedRow arrived = new ArrivedRow(row, arrivals++);
        if (!sorts()) {
            if (isInWindow(arrived.arrival())) {
                next.accept(row);
            }
        } else if (best.size() < offset + count) {
            row.keep();
            best.add(arrived);
        } else if (count > 0 && compare(arrived, best.element()) < 0) {
            best.remove();
            best.add(arrived);
        }
    }

    @Override
    public void finish(Consumer<AggregateRow> next) {
        List<AggregateRow> page = new ArrayList<>();
        while (best.size() > offset) {
            page.add(best.remove().row());
            page.getLast().step(1);
        }
        page.reversed().forEach(next);
    }

    private boolean sorts() {
        return !names.isEmpty();
    }

    private boolean isInWindow(long arrival) {
        return arrival >= offset && arrival < offset + count;
    }

    /** A row that lacks a property comes last in either direction. */
    private int compare(ArrivedRow first, ArrivedRow second) {
        for (int i = 0; i < names.size(); i++) {
            Object one = first.row().get(slots[i]);
            Object other = second.row().get(slots[i]);
            int order =
                    one == null || other == null
                            ? Boolean.compare(one == null, other == null)
                            : descending.get(i)
                                    ? RowValues.compare(other, one)
                                    : RowValues.compare(one, other);
            if (order != 0) {
                return order;
            }
        }
        return Long.compare(first.arrival(), second.arrival());
    }
}
