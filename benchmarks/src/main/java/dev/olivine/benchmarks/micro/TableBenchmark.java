package dev.olivine.benchmarks.micro;

import dev.olivine.storage.table.EntryLayout;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** The table of keys, with few enough keys to stay in the caches and with too many. */
public class TableBenchmark extends StoreBenchmark {
    @Param({"1000", "2000000"})
    public int keys;

    public TableBenchmark() {}

    @Setup
    public void fill() {
        for (int i = 0; i < keys; i++) {
            put(i);
        }
    }

    @Benchmark
    public boolean findPresent() {
        return find(random.nextInt(keys));
    }

    @Benchmark
    public boolean findAbsent() {
        return find(keys + random.nextInt(keys));
    }

    @Benchmark
    public void overwrite() {
        put(random.nextInt(keys));
    }

    @Benchmark
    public void deleteAndInsert() {
        int number = random.nextInt(keys);
        database.delete(lock(number));
        unlock();
        put(number);
    }

    private boolean find(int number) {
        boolean found = database.read(lock(number)) != null;
        unlock();
        return found;
    }

    private void put(int number) {
        database.put(lock(number), value(16, 112), EntryLayout.NO_DEADLINE);
        unlock();
    }
}
