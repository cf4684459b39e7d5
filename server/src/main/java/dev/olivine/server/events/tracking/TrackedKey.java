package dev.olivine.server.events.tracking;

import dev.olivine.storage.Bytes;

import java.util.Arrays;

/**
 * A key, and the clients that may have cached it. Their ids are sorted in one array, so that a read
 * finds its client without following a reference. The {@link TrackingTable}'s monitor guards it.
 */
final class TrackedKey {
    private static final long[] NO_READERS = {};

    private Bytes name;
    private long[] readers = NO_READERS;
    private int count;

    TrackedKey(Bytes name) {
        this.name = name;
    }

    Bytes name() {
        return name;
    }

    int readerCount() {
        return count;
    }

    /** Returns false if the client had read the key already. */
    boolean addReader(long client) {
        int found = Arrays.binarySearch(readers, 0, count, client);
        if (found >= 0) {
            return false;
        } else if (count == readers.length) {
            readers = Arrays.copyOf(readers, count + count / 2 + 2);
        }
        int at = -found - 1;
        System.arraycopy(readers, at, readers, at + 1, count++ - at);
        readers[at] = client;
        return true;
    }

    /** Removes a client that has read the key. */
    void removeReader(long client) {
        int at = Arrays.binarySearch(readers, 0, count, client);
        System.arraycopy(readers, at + 1, readers, at, --count - at);
        if (count < readers.length / 4) {
            readers = Arrays.copyOf(readers, 2 * count);
        }
    }

    /**
     * Returns the readers, and lets go of them and the name: their lists may hold this for a while.
     */
    long[] discard() {
        long[] all = Arrays.copyOf(readers, count);
        name = Bytes.EMPTY;
        readers = NO_READERS;
        count = 0;
        return all;
    }

    boolean isDiscarded() {
        return count == 0;
    }
}
