package dev.olivine.storage.stream;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.table.BTreeCursor;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Objects;

/**
 * A walk over the entries of a stream that lie between two IDs. It starts before the first, and is
 * good until the stream's entries change.
 */
public final class StreamCursor {
    private final BTreeCursor pages;
    private final StreamId low;
    private final StreamId high;
    private final boolean backwards;
    private @Nullable StreamPage page;

    // Entries can only be read forwards, so a backward walk first notes where each begins.
    private int[] positions = {};
    private int positionsLeft;

    StreamCursor(BTreeCursor pages, StreamId low, StreamId high, boolean backwards) {
        this.pages = pages;
        this.low = low;
        this.high = high;
        this.backwards = backwards;
    }

    /** Moves to the next entry, or returns false if there is none. */
    public boolean next() {
        while (step()) {
            boolean tooLow = current().compareTo(low) < 0;
            boolean tooHigh = current().compareTo(high) > 0;
            if (backwards ? tooLow : tooHigh) {
                return false;
            } else if (!tooLow && !tooHigh) {
                return true;
            }
        }
        return false;
    }

    public StreamId id() {
        return current().id();
    }

    /** Returns the entry's names and values in turns. */
    public List<Bytes> fields() {
        return current().fields();
    }

    /** Returns how many entries the page of this one has. */
    public int entriesInPage() {
        return current().count();
    }

    /** Returns the field names that the entries of that page may share. */
    public List<Bytes> namesOfPage() {
        return current().names();
    }

    public boolean hasNamesOfPage() {
        return !current().hasOwnNames();
    }

    private StreamPage current() {
        return Objects.requireNonNull(page);
    }

    private boolean step() {
        while (page == null || !stepWithin(page)) {
            if (pages.remaining() == 0) {
                return false;
            }
            page = open(pages.record());
            pages.advance();
        }
        return true;
    }

    private boolean stepWithin(StreamPage open) {
        if (backwards) {
            if (positionsLeft == 0) {
                return false;
            }
            open.seek(positions[--positionsLeft]);
        }
        return open.next();
    }

    private StreamPage open(byte[] bytes) {
        StreamPage opened = new StreamPage(bytes);
        if (backwards) {
            positions = new int[StreamPage.count(bytes)];
            for (positionsLeft = 0; positionsLeft < positions.length; opened.next()) {
                positions[positionsLeft++] = opened.position();
            }
        }
        return opened;
    }
}
