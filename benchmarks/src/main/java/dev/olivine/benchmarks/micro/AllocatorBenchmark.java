package dev.olivine.benchmarks.micro;

import dev.olivine.storage.table.SlabAllocator;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

import java.util.Arrays;

/** The slab allocator, with blocks of random sizes that are freed in random order. */
public class AllocatorBenchmark extends StoreBenchmark {
    private static final int SMALLEST_BYTES = 16;

    @Param({"128", "2048"})
    public int largestBytes;

    private final SlabAllocator slabs = new SlabAllocator();
    private final int[] blocks = new int[50_000];

    public AllocatorBenchmark() {}

    @Setup
    public void fill() {
        Arrays.setAll(blocks, _ -> allocate());
    }

    @Benchmark
    public void freeAndAllocate() {
        int index = random.nextInt(blocks.length);
        slabs.free(blocks[index]);
        blocks[index] = allocate();
    }

    private int allocate() {
        return slabs.allocate(random.nextInt(SMALLEST_BYTES, largestBytes));
    }
}
