package dev.olivine.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What Linux knows of a process. */
final class ProcessCounters {
    private static final double TICKS_PER_SECOND = 100;

    // Counted from the field after the name.
    private static final int OWN_TIMES_AT = 11;
    private static final int CHILDRENS_TIMES_AT = 13;

    private ProcessCounters() {}

    static String status(long pid, String field) throws IOException {
        return Files.readAllLines(file(pid, "status")).stream()
                .filter(line -> line.startsWith(field + ":"))
                .map(line -> line.substring(field.length() + 1).strip())
                .findFirst()
                .orElseThrow(() -> new IOException("process " + pid + " has no " + field));
    }

    static double residentMegabytes(long pid) throws IOException {
        return megabytes(status(pid, "VmRSS"));
    }

    /** The RSS of a process, and the pages of its children that they do not share with it. */
    static double residentMegabytesWithForks(long pid) throws IOException {
        double megabytes = residentMegabytes(pid);
        for (ProcessHandle child :
                ProcessHandle.of(pid).stream().flatMap(ProcessHandle::children).toList()) {
            try {
                for (String line : Files.readAllLines(file(child.pid(), "smaps_rollup"))) {
                    if (line.startsWith("Private_")) {
                        megabytes += megabytes(line.substring(line.indexOf(':') + 1).strip());
                    }
                }
            } catch (IOException _) {
                // The child has ended.
            }
        }
        return megabytes;
    }

    /** The processor time of a process, and of its children that have ended. */
    static double cpuSeconds(long pid) throws IOException {
        return times(pid, OWN_TIMES_AT) + times(pid, CHILDRENS_TIMES_AT);
    }

    /** The processor time of the programs that this one has run to their end. */
    static double childrensCpuSeconds() throws IOException {
        return times(ProcessHandle.current().pid(), CHILDRENS_TIMES_AT);
    }

    private static double times(long pid, int at) throws IOException {
        String[] fields =
                Files.readString(file(pid, "stat")).replaceFirst(".*\\) ", "").split(" ", -1);
        return (Long.parseLong(fields[at]) + Long.parseLong(fields[at + 1])) / TICKS_PER_SECOND;
    }

    private static double megabytes(String kilobytes) {
        return Long.parseLong(kilobytes.replace(" kB", "")) / 1024.0;
    }

    private static Path file(long pid, String name) {
        return Path.of("/proc", Long.toString(pid), name);
    }
}
