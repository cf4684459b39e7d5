package dev.olivine.storage.value;

import dev.olivine.storage.Key;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;

/**
 * The objects through which one thread's commands see collections. It lends the same ones to one
 * command after another, because making them anew was most of the collector's work.
 *
 * <p>It has one of each type, and a second list for the commands that move an element. A command
 * that wants more gets new ones.
 */
public final class CollectionViews {
    private static final int HASH = 0;
    private static final int SET = 1;
    private static final int SORTED_SET = 2;
    private static final int LIST = 3;
    private static final int SECOND_LIST = 4;

    /** The views that have been made so far, in the slots above. */
    private final @Nullable CollectionValue[] kept = new CollectionValue[SECOND_LIST + 1];

    /** The bit set of the slots whose views are lent. */
    private int lent;

    public HashValue hash(CollectionStore store, Key key, @Nullable Entry entry) {
        return opened((HashValue) lend(HASH), store, key, entry);
    }

    public SetValue set(CollectionStore store, Key key, @Nullable Entry entry) {
        return opened((SetValue) lend(SET), store, key, entry);
    }

    public SortedSetValue sortedSet(CollectionStore store, Key key, @Nullable Entry entry) {
        return opened((SortedSetValue) lend(SORTED_SET), store, key, entry);
    }

    public ListValue list(CollectionStore store, Key key, @Nullable Entry entry) {
        return opened((ListValue) lend(isLent(LIST) ? SECOND_LIST : LIST), store, key, entry);
    }

    /** Takes back what it has lent, which nobody may use again. */
    public void takeBack() {
        for (; lent != 0; lent &= lent - 1) {
            CollectionValue view = kept[Integer.numberOfTrailingZeros(lent)];
            if (view != null) {
                view.close();
            }
        }
    }

    /**
     * Lets go of its objects, so that an idle client has none. The next ones are then young, and
     * storing references in those costs the collector nothing.
     */
    public void clear() {
        Arrays.fill(kept, null);
    }

    private CollectionValue lend(int slot) {
        if (isLent(slot)) {
            return newView(slot);
        }
        lent |= 1 << slot;
        CollectionValue view = kept[slot];
        if (view == null) {
            view = newView(slot);
            kept[slot] = view;
        }
        return view;
    }

    private boolean isLent(int slot) {
        return (lent & (1 << slot)) != 0;
    }

    private static CollectionValue newView(int slot) {
        return switch (slot) {
            case HASH -> new HashValue();
            case SET -> new SetValue();
            case SORTED_SET -> new SortedSetValue();
            default -> new ListValue();
        };
    }

    private static <V extends CollectionValue> V opened(
            V view, CollectionStore store, Key key, @Nullable Entry entry) {
        view.open(store, key, entry);
        return view;
    }
}
