package dev.olivine.benchmarks;

import java.io.IOException;

/** A part of the benchmark. It measures what the setup wants of it, and prints its own tables. */
interface BenchmarkSection {
    void measure(BenchmarkSetup setup) throws IOException, InterruptedException;
}
