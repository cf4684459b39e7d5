package dev.olivine.benchmarks;

import dev.olivine.benchmarks.load.LoadResult;

/** One server's turn under a load, and the processor time that it spent. */
record Turn(LoadResult load, double cpuSeconds) {
    double rate() {
        return load.rate();
    }

    double perCpuSecond() {
        return load.requests() / cpuSeconds;
    }
}
