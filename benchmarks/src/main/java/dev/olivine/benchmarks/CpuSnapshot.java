package dev.olivine.benchmarks;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The processor time of each thread of a process at one moment. The scheduler counts it in
 * nanoseconds, where the process's own total has hundredths of a second, too few for a short turn.
 */
final class CpuSnapshot {
    private record ThreadTime(String name, long nanos) {}

    private final Map<Path, ThreadTime> threads = new HashMap<>();

    CpuSnapshot(long pid) throws IOException {
        try (DirectoryStream<Path> all =
                Files.newDirectoryStream(Path.of("/proc/" + pid, "task"))) {
            for (Path thread : all) {
                try {
                    String times = Files.readString(thread.resolve("schedstat"));
                    long nanos = Long.parseLong(times.substring(0, times.indexOf(' ')));
                    String name = Files.readString(thread.resolve("comm"));
                    threads.put(thread, new ThreadTime(name, nanos));
                } catch (IOException e) {
                    if (Files.exists(thread)) {
                        throw e;
                    }
                }
            }
        }
    }

    double secondsSince(CpuSnapshot earlier) {
        return secondsSince(earlier, _ -> true);
    }

    /** Returns the time of a JVM's JIT compilers. */
    double compilerSecondsSince(CpuSnapshot earlier) {
        return secondsSince(earlier, name -> name.contains("CompilerThre"));
    }

    private double secondsSince(CpuSnapshot earlier, Predicate<String> names) {
        long nanos = 0;
        for (Map.Entry<Path, ThreadTime> thread : threads.entrySet()) {
            if (names.test(thread.getValue().name())) {
                ThreadTime before = earlier.threads.get(thread.getKey());
                nanos += thread.getValue().nanos() - (before == null ? 0 : before.nanos());
            }
        }
        return nanos / 1e9;
    }
}
