package dev.olivine.benchmarks.micro;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** Sets of names, and sets of integers. */
public class SetBenchmark extends CollectionBenchmark {
    @Param({"false", "true"})
    public boolean integers;

    public SetBenchmark() {}

    @Override
    void add(Key key, int element) {
        database.changing().set(key).add(member(element));
    }

    @Benchmark
    public boolean contains() {
        boolean found = database.reading().set(lockAny()).contains(member(anyElement()));
        unlock();
        return found;
    }

    @Benchmark
    public void removeAndAdd() {
        Key key = lockAny();
        int element = anyElement();
        database.changing().set(key).remove(member(element));
        add(key, element);
        unlock();
    }

    private Bytes member(int element) {
        return integers ? Bytes.of(Integer.toString(element)) : name(element);
    }
}
