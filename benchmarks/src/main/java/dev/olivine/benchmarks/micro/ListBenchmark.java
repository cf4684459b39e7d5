package dev.olivine.benchmarks.micro;

import dev.olivine.storage.Element;
import dev.olivine.storage.Key;

import org.openjdk.jmh.annotations.Benchmark;

/** Lists whose elements vary in length. */
public class ListBenchmark extends CollectionBenchmark {
    public ListBenchmark() {}

    @Override
    void add(Key key, int element) {
        database.changing().list(key).push(false, value(20, 60));
    }

    @Benchmark
    public Element get() {
        Element element = database.reading().list(lockAny()).get(anyElement());
        unlock();
        return element;
    }

    @Benchmark
    public void pushAndPop() {
        Key key = lockAny();
        add(key, size);
        database.changing().list(key).trim(1, 0);
        unlock();
    }
}
