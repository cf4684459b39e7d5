package dev.olivine.storage.value;

import dev.olivine.storage.Element;
import dev.olivine.storage.compact.CompactList;

/**
 * A walk over elements of a list, which must not change meanwhile. It starts before the first, and
 * shows each in the same view.
 */
public abstract class ListCursor {
    final Element element = new Element();
    final int step;
    private int remaining;

    ListCursor(int count, boolean backwards) {
        remaining = count;
        step = backwards ? -1 : 1;
    }

    /** Moves to the next element, or returns false if there is none. */
    public final boolean next() {
        if (remaining == 0) {
            return false;
        }
        remaining--;
        advance();
        return true;
    }

    public final Element element() {
        return element;
    }

    /** Reads the next element, which exists. */
    abstract void advance();

    /** Walks a compact list. */
    static final class OfCompact extends ListCursor {
        private final CompactList list;
        private int index;

        OfCompact(CompactList list, int first, int count, boolean backwards) {
            super(count, backwards);
            this.list = list;
            this.index = first;
        }

        @Override
        void advance() {
            list.read(index, element);
            index += step;
        }
    }
}
