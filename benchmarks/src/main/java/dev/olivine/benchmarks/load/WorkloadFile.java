package dev.olivine.benchmarks.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** Reads a file of workloads. The top of {@code workloads.txt} has the format. */
public final class WorkloadFile {
    private static final String ROW = "row ";

    private WorkloadFile() {}

    /** Reads one of the files that are resources of this package. */
    public static List<Workload> read(String name) throws IOException {
        try (InputStream file = requireNonNull(WorkloadFile.class.getResourceAsStream(name))) {
            return parse(new String(file.readAllBytes(), UTF_8));
        }
    }

    public static Workload row(String file, String name) throws IOException {
        return read(file).stream().filter(row -> row.name().equals(name)).findFirst().orElseThrow();
    }

    public static List<Workload> parse(String text) {
        List<Workload> workloads = new ArrayList<>();
        List<String> shared = new ArrayList<>();
        for (String line : text.lines().map(String::strip).toList()) {
            if (line.isEmpty()) {
                shared.clear();
            } else if (line.startsWith(ROW)) {
                String[] parts = line.substring(ROW.length()).split(": +", 2);
                // A row with no name is called after its first command.
                String name = parts.length > 1 ? parts[0] : parts[0].replaceAll(" .*", "");
                workloads.add(new Workload(name, shared).with("run " + parts[parts.length - 1]));
            } else if (!line.startsWith("#")) {
                shared.add(line);
            }
        }
        return workloads;
    }
}
