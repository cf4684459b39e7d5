package dev.olivine.benchmarks.micro;

import dev.olivine.storage.Key;
import dev.olivine.storage.table.EntryLayout;

import org.openjdk.jmh.annotations.Benchmark;

/** Hashes whose values vary in length. */
public class HashBenchmark extends CollectionBenchmark {
    public HashBenchmark() {}

    @Override
    void add(Key key, int element) {
        database.changing().hash(key).put(name(element), value(5, 30), EntryLayout.NO_DEADLINE);
    }

    @Benchmark
    public boolean get() {
        boolean found = database.reading().hash(lockAny()).value(name(anyElement())) != null;
        unlock();
        return found;
    }

    @Benchmark
    public void overwrite() {
        add(lockAny(), anyElement());
        unlock();
    }
}
