package dev.olivine.persistence.values;

import dev.olivine.persistence.log.FetchedValue;
import dev.olivine.persistence.log.StoredValues;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.UnreadableValueException;
import dev.olivine.storage.ValueLocation;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;

/**
 * The threads that read values for everybody else. A seek would hold a virtual thread's carrier,
 * and an interrupt of an embedder's thread would close the file for all.
 */
public final class ValueReaders implements StoredValues, AutoCloseable {
    /** This many reads can be in flight at once. */
    private static final int THREADS = 16;

    private final ValueFiles files;
    private final ExecutorService readers;

    /** Starts no thread until a value is read. */
    public ValueReaders(ValueFiles files, ThreadFactory threads) {
        this.files = files;
        this.readers = Executors.newFixedThreadPool(THREADS, threads);
    }

    @Override
    public boolean holds(ValueLocation location) {
        return files.holds(location);
    }

    @Override
    public Bytes read(ValueLocation location) {
        return readAll(List.of(location)).getFirst().value();
    }

    @Override
    public List<FetchedValue> readAll(List<ValueLocation> locations) {
        return CompletableFuture.supplyAsync(() -> fetch(locations), readers).join();
    }

    @Override
    public Pin pin() {
        List<ValueFiles.OpenFile> held = files.hold();
        return () -> {
            try {
                readers.execute(() -> held.forEach(files::release));
            } catch (RejectedExecutionException e) {
                // The server has closed, and every file with it.
            }
        };
    }

    @Override
    public void close() {
        readers.close();
        files.close();
    }

    private List<FetchedValue> fetch(List<ValueLocation> locations) {
        List<FetchedValue> results = new ArrayList<>(locations.size());
        for (ValueLocation location : locations) {
            try {
                results.add(new FetchedValue.Read(files.read(location)));
            } catch (UnreadableValueException e) {
                results.add(new FetchedValue.Failed(e));
            }
        }
        return results;
    }
}
