package dev.olivine.search.aggregate;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.search.expression.RowValues;
import dev.olivine.search.index.SearchIndexes;
import dev.olivine.search.schema.IndexCatalog;
import dev.olivine.search.schema.IndexDefinition;
import dev.olivine.server.dispatch.api.CommandException;

import org.jspecify.annotations.Nullable;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * One server's cursors.
 *
 * <p>A cursor holds the finished rows of its aggregation, so it shows one instant and keeps no
 * index alive. Their memory counts against {@code maxmemory}. While there are any, a thread drops
 * those that are idle or whose index is gone.
 */
public final class AggregateCursors {
    private static final int MAX_PER_INDEX = 128;
    private static final int HEAP_SHARE = 8;
    private static final long SWEEP_NANOS = 100_000_000;

    /** Some of a result's rows, and the cursor for the rest, which is 0 if there are none. */
    record CursorPage(AggregateResult result, long id) {}

    private static final class OpenCursor {
        final IndexDefinition index;
        final AggregateResult result;
        final long heapBytes;
        final long idleNanos;
        int count;
        int position;
        long lastUse = System.nanoTime();

        OpenCursor(IndexDefinition index, AggregateResult result, AggregateRequest request) {
            this.index = index;
            this.result = result;
            heapBytes = RowValues.heapBytes(result.rows());
            idleNanos = TimeUnit.MILLISECONDS.toNanos(request.idleMillis);
            count = request.cursorCount;
        }
    }

    private final SearchIndexes indexes;
    private final ThreadFactory threads;
    private final long maxBytes = Runtime.getRuntime().maxMemory() / HEAP_SHARE;

    @GuardedBy("this")
    private final Map<Long, OpenCursor> open = new HashMap<>();

    @GuardedBy("this")
    private long heldBytes;

    @GuardedBy("this")
    private boolean hasThread;

    public AggregateCursors(SearchIndexes indexes, ThreadFactory threads) {
        this.indexes = indexes;
        this.threads = threads;
    }

    /** Returns the first page of a result, and keeps any rest. */
    CursorPage open(IndexDefinition index, AggregateResult result, AggregateRequest request) {
        return result.rows().size() <= request.cursorCount
                ? new CursorPage(result, 0)
                : add(new OpenCursor(index, result, request));
    }

    /**
     * Returns the next page, or null if the index has no such cursor. A count of 0 means the same
     * as last time.
     */
    synchronized @Nullable CursorPage read(IndexDefinition index, long id, int count) {
        OpenCursor cursor = find(index, id);
        if (cursor == null) {
            return null;
        }
        cursor.count = count == 0 ? cursor.count : count;
        return nextPage(id, cursor);
    }

    /** Returns whether the index had such a cursor. */
    synchronized boolean delete(IndexDefinition index, long id) {
        boolean exists = find(index, id) != null;
        if (exists) {
            remove(id);
        }
        return exists;
    }

    private synchronized CursorPage add(OpenCursor cursor) {
        if (open.values().stream().filter(other -> isOf(other, cursor.index)).count()
                >= MAX_PER_INDEX) {
            throw new CommandException(
                    "INDEX_CURSOR_LIMIT of " + MAX_PER_INDEX + " has been reached for an index");
        } else if (heldBytes + cursor.heapBytes > maxBytes) {
            throw new CommandException(
                    "OOM cursors can hold at most "
                            + maxBytes
                            + " bytes; delete some, or ask for fewer rows");
        }
        long id;
        do {
            id = ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE);
        } while (open.putIfAbsent(id, cursor) != null);
        count(cursor.heapBytes);
        if (!hasThread) {
            hasThread = true;
            threads.newThread(
                            () -> {
                                while (sweep()) {
                                    LockSupport.parkNanos(SWEEP_NANOS);
                                }
                            })
                    .start();
        }
        return nextPage(id, cursor);
    }

    @GuardedBy("this")
    private CursorPage nextPage(long id, OpenCursor cursor) {
        int from = cursor.position;
        int size = cursor.result.rows().size();
        cursor.position += Math.min(cursor.count, size - from);
        cursor.lastUse = System.nanoTime();
        if (cursor.position == size) {
            remove(id);
        }
        return new CursorPage(
                cursor.result.slice(from, cursor.position), cursor.position == size ? 0 : id);
    }

    /** Returns whether any cursor is left. */
    private synchronized boolean sweep() {
        for (Map.Entry<Long, OpenCursor> each : Map.copyOf(open).entrySet()) {
            IndexCatalog.CatalogEntry entry = indexes.catalog().find(each.getValue().index.name());
            if (indexes.isStopped()
                    || entry == null
                    || find(entry.definition(), each.getKey()) == null) {
                remove(each.getKey());
            }
        }
        hasThread = !open.isEmpty();
        return hasThread;
    }

    @GuardedBy("this")
    private @Nullable OpenCursor find(IndexDefinition index, long id) {
        OpenCursor cursor = open.get(id);
        return cursor != null
                        && isOf(cursor, index)
                        && System.nanoTime() - cursor.lastUse <= cursor.idleNanos
                ? cursor
                : null;
    }

    @SuppressWarnings("ReferenceEquality") // An index that is made again is another index.
    private static boolean isOf(OpenCursor cursor, IndexDefinition index) {
        return cursor.index == index;
    }

    @GuardedBy("this")
    private void remove(long id) {
        count(-Objects.requireNonNull(open.remove(id)).heapBytes);
    }

    @GuardedBy("this")
    private void count(long bytes) {
        heldBytes += bytes;
        indexes.keyspace().countExtensionBytes(bytes);
    }
}
