package dev.olivine.server.commands.info;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Reads this process's memory and CPU use from /proc. Where that is missing, INFO omits the fields.
 */
public final class ProcessUsage {
    private static final long MILLIS_PER_TICK = 10;
    private static final Pattern RESIDENT = Pattern.compile("VmRSS:\\s+(\\d+) kB");
    private static final Pattern ANONYMOUS = Pattern.compile("RssAnon:\\s+(\\d+) kB");
    private static final Pattern SYSTEM_MEMORY = Pattern.compile("MemTotal:\\s+(\\d+) kB");

    /**
     * Matches fields 14 to 17 of /proc/self/stat. Field 2 is in parentheses and may contain spaces.
     */
    private static final Pattern TIMES =
            Pattern.compile("(?s).*\\)(?: \\S+){11} (\\d+) (\\d+) (\\d+) (\\d+) ");

    /** INFO's names for the groups of {@link #TIMES}. */
    private static final List<String> CPU_FIELDS =
            List.of(
                    "used_cpu_user",
                    "used_cpu_sys",
                    "used_cpu_user_children",
                    "used_cpu_sys_children");

    /** The kernel's own figures for CPU time move in steps of this size. */
    private static final long MAX_AGE_NANOS = 10_000_000;

    /**
     * Reading costs several times the rest of INFO, so a reading is used again while it is fresh. A
     * size that is unknown is -1.
     *
     * @param anonymousBytes the part of {@code residentBytes} that is not mapped files
     * @param cpuMillis the values of {@link #CPU_FIELDS}, or none
     */
    record UsageReading(
            long nanos,
            long residentBytes,
            long anonymousBytes,
            long systemBytes,
            List<Long> cpuMillis) {}

    private volatile @Nullable UsageReading latest;

    public void addCpu(InfoSection section) {
        List<Long> millis = reading().cpuMillis();
        for (int i = 0; i < millis.size(); i++) {
            section.field(CPU_FIELDS.get(i), InfoSection.fixed(millis.get(i) / 1000.0, 6));
        }
    }

    /**
     * Returns the CPU time that the process has spent outside the kernel, or 0 if it is unknown.
     */
    public long userMillis() {
        List<Long> millis = reading().cpuMillis();
        return millis.isEmpty() ? 0 : millis.get(0);
    }

    /** Returns the CPU time that the process has spent in the kernel, or 0 if it is unknown. */
    public long systemMillis() {
        List<Long> millis = reading().cpuMillis();
        return millis.isEmpty() ? 0 : millis.get(1);
    }

    UsageReading reading() {
        UsageReading reading = latest;
        long now = System.nanoTime();
        if (reading == null || now - reading.nanos() > MAX_AGE_NANOS) {
            String status = read("/proc/self/status");
            reading =
                    new UsageReading(
                            now,
                            bytesIn(status, RESIDENT),
                            bytesIn(status, ANONYMOUS),
                            bytesIn(read("/proc/meminfo"), SYSTEM_MEMORY),
                            cpuMillis());
            latest = reading;
        }
        return reading;
    }

    private static List<Long> cpuMillis() {
        Matcher times = TIMES.matcher(read("/proc/self/stat"));
        if (!times.lookingAt()) {
            return List.of();
        }
        return IntStream.rangeClosed(1, CPU_FIELDS.size())
                .mapToObj(group -> Long.parseLong(times.group(group)) * MILLIS_PER_TICK)
                .toList();
    }

    private static long bytesIn(String text, Pattern kilobytes) {
        Matcher found = kilobytes.matcher(text);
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
