package dev.olivine.search.index;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.persistence.disk.RedactedFault;
import dev.olivine.search.schema.CatalogType;
import dev.olivine.search.schema.IndexCatalog;
import dev.olivine.search.schema.IndexCatalog.CatalogEntry;
import dev.olivine.search.schema.IndexDefinition;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.extension.ServiceExtension.ExtensionHost;
import dev.olivine.storage.AuxiliaryValue;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.change.ChangeListener;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;

/**
 * One server's indexes. They follow the {@link IndexCatalog} that the keyspace holds, whatever
 * changes that: a command, a flush, a load or a rollback. While there are none, nothing listens to
 * writes and no thread runs.
 */
public final class SearchIndexes {
    private static final Logger LOG = LoggerFactory.getLogger(SearchIndexes.class);

    /** How long the background thread rests. Writes do not wake it, which would slow them down. */
    private static final long IDLE_NANOS = 20_000_000;

    private final ExtensionHost host;
    private final CatalogType catalogType;
    private final KeyListener listener = new KeyListener();

    /** Replaced whole, with every shard locked. */
    private volatile SearchIndex[] running = {};

    private volatile boolean isStopped;

    @GuardedBy("this")
    private boolean isStarted;

    @GuardedBy("this")
    private boolean hasThread;

    public SearchIndexes(ExtensionHost host, CatalogType catalogType) {
        this.host = host;
        this.catalogType = catalogType;
        host.keyspace().addAuxiliaryListener(this::followCatalog);
    }

    public Keyspace keyspace() {
        return host.keyspace();
    }

    public IndexCatalog catalog() {
        return Objects.requireNonNullElse(
                host.keyspace().auxiliary(catalogType), IndexCatalog.EMPTY);
    }

    /** Returns how much more memory a catalog counts for than the present one. */
    public long growthTo(IndexCatalog next) {
        return catalogType.heapBytes(next) - catalogType.heapBytes(catalog());
    }

    /** Replaces the catalog, as a write of the running command, which holds every shard. */
    public void setCatalog(LockedKeyspace locked, IndexCatalog catalog) {
        locked.whole().setAuxiliary(new AuxiliaryValue<>(catalogType, catalog));
    }

    /** Returns the index of one of the catalog's entries. Some shard must be locked. */
    public SearchIndex indexOf(CatalogEntry entry) {
        return Objects.requireNonNull(find(entry.definition()));
    }

    public synchronized void start() {
        isStarted = true;
        startThread();
    }

    public void stop() {
        isStopped = true;
    }

    public boolean isStopped() {
        return isStopped;
    }

    @SuppressWarnings("ReferenceEquality") // An index that is loaded again has other keys.
    private @Nullable SearchIndex find(IndexDefinition definition) {
        for (SearchIndex index : running) {
            if (index.definition() == definition) {
                return index;
            }
        }
        return null;
    }

    private void followCatalog(LockedKeyspace locked) {
        List<SearchIndex> next = new ArrayList<>();
        for (CatalogEntry entry : catalog().entries().values()) {
            SearchIndex index = find(entry.definition());
            next.add(index == null ? new SearchIndex(entry.definition(), host) : index);
        }
        if (running.length == 0 && !next.isEmpty()) {
            host.keyspace().addChangeListener(listener);
            locked.observe(listener); // The running unit began with no listener.
        } else if (next.isEmpty()) {
            host.keyspace().removeChangeListener(listener);
        }
        run(next);
    }

    private void run(List<SearchIndex> next) {
        Arrays.stream(running).filter(index -> !next.contains(index)).forEach(SearchIndex::close);
        running = next.toArray(SearchIndex[]::new);
        startThread();
    }

    private synchronized void startThread() {
        if (isStarted && !hasThread && !isStopped && running.length > 0) {
            hasThread = true;
            host.threads().newThread(this::indexInBackground).start();
        }
    }

    private synchronized boolean keepsThread() {
        hasThread = !isStopped && running.length > 0;
        return hasThread;
    }

    private void indexInBackground() {
        ShardAccess shards = ShardAccess.locking(host.keyspace(), false);
        while (keepsThread()) {
            boolean hasWorked = false;
            for (SearchIndex index : running) {
                hasWorked |= work(index, shards);
            }
            if (!hasWorked) {
                LockSupport.parkNanos(IDLE_NANOS);
            }
        }
    }

    private static boolean work(SearchIndex index, ShardAccess shards) {
        try {
            return index.work(shards);
        } catch (CommandException busyScript) {
            return false;
        } catch (RuntimeException e) {
            LOG.error(
                    "An index has failed, and refuses queries until it is made again",
                    new RedactedFault(e));
            index.close();
            return false;
        }
    }

    /** It keeps nothing for a unit, and so serves them all. */
    private final class KeyListener implements ChangeListener, ChangeListener.Collector {
        @Override
        public Collector beginUnit(boolean loading) {
            return this;
        }

        @Override
        public void commit(long logPosition) {}

        @Override
        public void written(int database, Entry entry, boolean created) {
            if (database == 0) {
                for (SearchIndex index : running) {
                    index.written(entry);
                }
            }
        }

        @Override
        public void removed(int database, Key key, Removal why) {
            changed(database, key, false);
        }

        /** On a replica, a new deadline can bring back a key that was hidden as expired. */
        @Override
        public void deadlineChanged(int database, Key key, long deadline) {
            changed(database, key, true);
        }

        @Override
        public void fieldsExpired(int database, Key key, List<Bytes> fields) {
            changed(database, key, false);
        }

        @Override
        public void swapped(int database, int other) {
            if (database == 0 || other == 0) {
                run(
                        Arrays.stream(running)
                                .map(index -> new SearchIndex(index.definition(), host))
                                .toList());
            }
        }

        private void changed(int database, Key key, boolean mayBelong) {
            if (database == 0) {
                for (SearchIndex index : running) {
                    index.changed(key, mayBelong);
                }
            }
        }
    }
}
