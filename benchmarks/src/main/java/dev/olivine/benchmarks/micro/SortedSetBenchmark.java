package dev.olivine.benchmarks.micro;

import dev.olivine.storage.Key;
import dev.olivine.storage.value.MemberCursor;

import org.openjdk.jmh.annotations.Benchmark;

/** Sorted sets with random whole scores. */
public class SortedSetBenchmark extends CollectionBenchmark {
    public SortedSetBenchmark() {}

    @Override
    void add(Key key, int element) {
        database.changing().sortedSet(key).put(name(element), random.nextInt(1_000_000));
    }

    @Benchmark
    public int rank() {
        int rank = database.reading().sortedSet(lockAny()).rank(name(anyElement()));
        unlock();
        return rank;
    }

    @Benchmark
    public void changeScore() {
        add(lockAny(), anyElement());
        unlock();
    }

    @Benchmark
    public double readFiveByRank() {
        int from = random.nextInt(size - 5);
        MemberCursor members =
                database.reading().sortedSet(lockAny()).cursor(from, from + 5, false);
        double sum = 0;
        while (members.next()) {
            sum += members.score();
        }
        unlock();
        return sum;
    }
}
