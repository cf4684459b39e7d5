package dev.olivine.server.commands.sort;

import dev.olivine.protocol.Doubles;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;
import dev.olivine.storage.value.CollectionValue;
import dev.olivine.storage.value.LargeString;
import dev.olivine.storage.value.ListCursor;
import dev.olivine.storage.value.ListValue;
import dev.olivine.storage.value.MemberCollection;
import dev.olivine.storage.value.MemberCursor;
import dev.olivine.storage.value.SetValue;
import dev.olivine.storage.value.SortedSetValue;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/**
 * Sorts a collection's elements for SORT, and applies its LIMIT.
 *
 * <p>The result of STORE depends only on the data, never on a hash table's iteration order. The
 * request can therefore be logged unchanged, unless it reads a hash field that expires.
 */
final class ElementSorter {
    /**
     * Estimated heap overhead for each element being sorted. The element's bytes are not copied.
     */
    private static final int ITEM_BYTES = 112;

    /**
     * An element and its weight, which is {@code text} with ALPHA and otherwise in the sort key.
     */
    private record WeightedElement(Bytes element, @Nullable Bytes text, long sortKey)
            implements BoundedSorter.SortItem {}

    private final ServerCall call;
    private final SortOptions options;
    private final SortLookups lookups;
    private final CollectionValue source;

    ElementSorter(
            ServerCall call, SortOptions options, SortLookups lookups, CollectionValue source) {
        this.call = call;
        this.options = options;
        this.lookups = lookups;
        this.source = source;
    }

    List<Bytes> run() {
        int from = options.from(source.size());
        int to = options.to(source.size());
        if (options.sorts) {
            return sorted(options.by, options.alpha, from, to);
        } else if (source instanceof SetValue && (options.destination != null || call.inScript())) {
            return sorted(new SortPattern.Itself(), true, from, to);
        }
        call.memory().spend((long) ITEM_BYTES * (to - from));
        List<Bytes> elements = new ArrayList<>(to - from);
        visit(from, to, options.descending, element -> elements.add(element.bytes()));
        return elements;
    }

    /** Visits every element, in the collection's own order. */
    void visitAll(Consumer<Bytes> visitor) {
        visit(0, source.size(), false, element -> visitor.accept(element.bytes()));
    }

    private List<Bytes> sorted(SortPattern by, boolean alpha, int from, int to) {
        BoundedSorter<WeightedElement> sorter = new BoundedSorter<>(order(alpha), to);
        call.memory().spend(ITEM_BYTES * Math.min(sorter.capacity(), source.size()));
        visit(
                0,
                source.size(),
                false,
                element -> {
                    if (alpha) {
                        addByText(sorter, by, element.bytes());
                    } else {
                        addByNumber(sorter, by, element);
                    }
                });
        List<WeightedElement> sorted = sorter.sort();
        List<Bytes> elements = new ArrayList<>(to - from);
        for (int i = from; i < to; i++) {
            elements.add(sorted.get(i).element());
        }
        return elements;
    }

    private void addByNumber(
            BoundedSorter<WeightedElement> sorter, SortPattern by, Element element) {
        double weight =
                by instanceof SortPattern.Itself && !element.hasBytes()
                        ? (double) element.integer()
                        : number(lookups.value(by, element.bytes()));
        long key = directed(BoundedSorter.keyOf(weight));
        if (sorter.mayKeep(key)) {
            sorter.add(new WeightedElement(element.bytes(), null, key));
        }
    }

    private void addByText(BoundedSorter<WeightedElement> sorter, SortPattern by, Bytes element) {
        Bytes weight = lookups.value(by, element);
        if (weight != null && weight.length() > LargeString.CHUNK_BYTES && by.namesStrings()) {
            // It is a copy of the string's chunks, which the sorter may keep.
            call.memory().spend(weight.length());
        }
        sorter.add(new WeightedElement(element, weight, directed(keyOf(weight))));
    }

    private long directed(long key) {
        return options.descending ? ~key : key;
    }

    private Comparator<WeightedElement> order(boolean alpha) {
        // The sort is stable, so with ALPHA a list's ties keep their order.
        boolean breaksTies = !alpha || !(source instanceof ListValue);
        return (a, b) -> {
            if (a.sortKey() != b.sortKey()) {
                return Long.compare(a.sortKey(), b.sortKey());
            }
            int order = compare(a.text(), b.text());
            order = order == 0 && breaksTies ? a.element().compareTo(b.element()) : order;
            return options.descending ? -order : order;
        };
    }

    /** Returns the first eight bytes of a text, as a number that sorts as they do. */
    private static long keyOf(@Nullable Bytes text) {
        long key = 0;
        for (int i = 0; text != null && i < Math.min(text.length(), Long.BYTES); i++) {
            key |= (long) text.at(i) << (Long.SIZE - Byte.SIZE * (i + 1));
        }
        return key ^ Long.MIN_VALUE;
    }

    /**
     * Visits a range of indexes, counted from the end if {@code backwards}, which a set ignores.
     */
    private void visit(int from, int to, boolean backwards, Consumer<Element> visitor) {
        if (from == to) {
            return;
        }
        int low = backwards ? source.size() - to : from;
        int high = low + (to - from);
        switch (source) {
            case ListValue list -> {
                for (ListCursor each = list.cursor(low, high, backwards); each.next(); ) {
                    visitor.accept(each.element());
                }
            }
            case SortedSetValue ranked -> {
                for (MemberCursor each = ranked.cursor(low, high, backwards); each.next(); ) {
                    visitor.accept(each.name());
                }
            }
            case MemberCollection set -> {
                MemberCursor each = set.cursor();
                for (int rank = 0; rank < to && each.next(); rank++) {
                    if (rank >= from) {
                        visitor.accept(each.name());
                    }
                }
            }
        }
    }

    private static int compare(@Nullable Bytes a, @Nullable Bytes b) {
        return a == null || b == null ? Boolean.compare(a != null, b != null) : a.compareTo(b);
    }

    private static double number(@Nullable Bytes weight) {
        if (weight == null) {
            return 0;
        }
        // Valkey parses the weight as a C string, which ends at the first NUL.
        int length = 0;
        while (length < weight.length() && weight.at(length) != 0) {
            length++;
        }
        try {
            // Adding zero makes minus zero equal to zero.
            return Doubles.parse(weight.array(), weight.offset(), length) + 0.0;
        } catch (NumberFormatException e) {
            throw CommandException.error("One or more scores can't be converted into double");
        }
    }
}
