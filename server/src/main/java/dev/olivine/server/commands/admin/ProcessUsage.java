package dev.olivine.server.commands.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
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

    private ProcessUsage() {}

    static void addMemory(InfoSection section) {
        Matcher resident = RESIDENT.matcher(read("/proc/self/status"));
        if (resident.find()) {
            section.size("used_memory_rss", 1024 * Long.parseLong(resident.group(1)));
        }
        Matcher total = SYSTEM_MEMORY.matcher(read("/proc/meminfo"));
        if (total.find()) {
            section.size("total_system_memory", 1024 * Long.parseLong(total.group(1)));
        }
    }

    static void addCpu(InfoSection section) {
        Matcher times = TIMES.matcher(read("/proc/self/stat"));
        if (times.lookingAt()) {
            section.field("used_cpu_sys", seconds(times.group(2)))
                    .field("used_cpu_user", seconds(times.group(1)));
        }
    }

    private static String seconds(String ticks) {
        return String.format(Locale.ROOT, "%.6f", Long.parseLong(ticks) / TICKS_PER_SECOND);
    }

    private static String read(String file) {
        try {
            return Files.readString(Path.of(file), ISO_8859_1);
        } catch (IOException e) {
            return "";
        }
    }
}
