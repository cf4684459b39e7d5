package dev.olivine.storage.value;

import dev.olivine.storage.Key;

import org.jspecify.annotations.Nullable;

/**
 * The objects through which one thread's commands see collections. It lends the same ones to one
 * command after another, because making them anew was most of the collector's work.
 *
 * <p>It has one of each type, and a second list for the commands that move an element. A command
 * that wants more gets new ones.
 */
public final class CollectionViews {
    private static final int HASH = 1;
    private static final int SET = 2;
    private static final int SORTED_SET = 4;
    private static final int LIST = 8;
    private static final int SECOND_LIST = 16;

    private @Nullable HashValue hash;
    private @Nullable SetValue set;
    private @Nullable SortedSetValue sortedSet;
    private @Nullable ListValue list;
    private @Nullable ListValue secondList;

    /** The bit set of those that are lent. */
    private int lent;

    public HashValue hash(CollectionStore store, Key key, @Nullable Entry entry) {
        if (hash == null) {
            hash = new HashValue();
        }
        HashValue view = lend(HASH) ? hash : new HashValue();
        view.open(store, key, entry);
        return view;
    }

    public SetValue set(CollectionStore store, Key key, @Nullable Entry entry) {
        if (set == null) {
            set = new SetValue();
        }
        SetValue view = lend(SET) ? set : new SetValue();
        view.open(store, key, entry);
        return view;
    }

    public SortedSetValue sortedSet(CollectionStore store, Key key, @Nullable Entry entry) {
        if (sortedSet == null) {
            sortedSet = new SortedSetValue();
        }
        SortedSetValue view = lend(SORTED_SET) ? sortedSet : new SortedSetValue();
        view.open(store, key, entry);
        return view;
    }

    public ListValue list(CollectionStore store, Key key, @Nullable Entry entry) {
        ListValue view;
        if (lend(LIST)) {
            if (list == null) {
                list = new ListValue();
            }
            view = list;
        } else if (lend(SECOND_LIST)) {
            if (secondList == null) {
                secondList = new ListValue();
            }
            view = secondList;
        } else {
            view = new ListValue();
        }
        view.open(store, key, entry);
        return view;
    }

    /** Takes back what it has lent, which nobody may use again. */
    public void takeBack() {
        if (lent != 0) {
            close(HASH, hash);
            close(SET, set);
            close(SORTED_SET, sortedSet);
            close(LIST, list);
            close(SECOND_LIST, secondList);
            lent = 0;
        }
    }

    /**
     * Lets go of its objects, so that an idle client has none. The next ones are then young, and
     * storing references in those costs the collector nothing.
     */
    public void clear() {
        hash = null;
        set = null;
        sortedSet = null;
        list = null;
        secondList = null;
    }

    private boolean lend(int view) {
        boolean isFree = (lent & view) == 0;
        lent |= view;
        return isFree;
    }

    private void close(int bit, @Nullable CollectionValue view) {
        if ((lent & bit) != 0 && view != null) {
            view.close();
        }
    }
}
