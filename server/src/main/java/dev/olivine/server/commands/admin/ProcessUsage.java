package dev.olivine.server.commands.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads this process's memory and CPU use from /proc. Where that is missing, INFO omits the fields.
 */
final class ProcessUsage {
    private static final double TICKS_PER_SECOND = 100;
    private static final Pattern RESIDENT = Pattern.compile("VmRSS:\\s+(\\d+) kB");
    private static final Pattern SYSTEM_MEMORY = Pattern.compile("MemTotal:\\s+(\\d+) kB");

    /**
     * Matches utime and stime, fields 14 and 15. Field 2 is in parentheses and may contain spaces.
     */
    private static final Pattern TIMES = Pattern.compile("(?s).*\\)(?: \\S+){11} (\\d+) (\\d+) ");

    /** The kernel's own figures for CPU time move in steps of this size. */
    private static final long MAX_AGE_NANOS = 10_000_000;

    /**
     * Reading costs several times the rest of INFO, so a reading is used again while it is fresh.
     */
    private record UsageReading(
            long nanos, long residentBytes, long systemBytes, long userTicks, long systemTicks) {}

    private volatile @Nullable UsageReading latest;

    void addMemory(InfoSection section) {
        UsageReading reading = reading();
        if (reading.residentBytes() >= 0) {
            section.size("used_memory_rss", reading.residentBytes());
        }
        if (reading.systemBytes() >= 0) {
            section.size("total_system_memory", reading.systemBytes());
        }
    }

    void addCpu(InfoSection section) {
        UsageReading reading = reading();
        if (reading.userTicks() >= 0) {
            section.field(
                            "used_cpu_sys",
                            InfoSection.fixed(reading.systemTicks() / TICKS_PER_SECOND, 6))
                    .field(
                            "used_cpu_user",
                            InfoSection.fixed(reading.userTicks() / TICKS_PER_SECOND, 6));
        }
    }

    private UsageReading reading() {
        UsageReading reading = latest;
        long now = System.nanoTime();
        if (reading == null || now - reading.nanos() > MAX_AGE_NANOS) {
            Matcher times = TIMES.matcher(read("/proc/self/stat"));
            boolean hasTimes = times.lookingAt();
            reading =
                    new UsageReading(
                            now,
                            bytesIn("/proc/self/status", RESIDENT),
                            bytesIn("/proc/meminfo", SYSTEM_MEMORY),
                            hasTimes ? Long.parseLong(times.group(1)) : -1,
                            hasTimes ? Long.parseLong(times.group(2)) : -1);
            latest = reading;
        }
        return reading;
    }

    private static long bytesIn(String file, Pattern kilobytes) {
        Matcher found = kilobytes.matcher(read(file));
        return found.find() ? 1024 * Long.parseLong(found.group(1)) : -1;
    }

    private static String read(String file) {
        try {
            return Files.readString(Path.of(file), ISO_8859_1);
        } catch (IOException e) {
            return "";
        }
    }
}
