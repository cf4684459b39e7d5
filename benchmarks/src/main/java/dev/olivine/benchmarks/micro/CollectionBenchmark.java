package dev.olivine.benchmarks.micro;

import dev.olivine.storage.Key;

import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Collections of one size, with 200,000 elements among them. */
public abstract class CollectionBenchmark extends StoreBenchmark {
    private static final int ELEMENTS = 200_000;

    /** The first two sizes are within the limits of the compact encodings. */
    @Param({"8", "100", "100000"})
    public int size;

    CollectionBenchmark() {}

    @Setup
    public void fill() {
        for (int number = 0; number < ELEMENTS / size; number++) {
            Key key = lock(number);
            for (int i = 0; i < size; i++) {
                add(key, i);
            }
            unlock();
        }
    }

    /** Adds the element with this number. */
    abstract void add(Key key, int element);

    final Key lockAny() {
        return lock(random.nextInt(ELEMENTS / size));
    }

    final int anyElement() {
        return random.nextInt(size);
    }
}
