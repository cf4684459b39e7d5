package dev.olivine.server.daemon;

import dev.olivine.server.Environment;
import dev.olivine.server.OfflineNodeTools;
import dev.olivine.server.OfflineTools;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.file.CommandLine;
import dev.olivine.server.config.value.SettingsException;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** The command lines of {@code olivine check} and {@code olivine restore}. */
final class ToolCommandLine {
    static final String USAGE =
            """
            olivine check DIR [--repair] [--setting value ...]
            olivine restore DIR --until TIME --to NEWDIR [--setting value ...]
            olivine restore NODEDIR --to NEWDIR [--setting value ...]
            """;

    private static final String LAST_FLUSH = "last-flush";

    /**
     * Unix times from this value up are read as milliseconds. It is in the year 5138 as seconds,
     * and in 1973 as milliseconds.
     */
    private static final long FIRST_MILLIS = 100_000_000_000L;

    private final List<String> rest;

    private ToolCommandLine(List<String> arguments) {
        rest = new ArrayList<>(arguments);
    }

    static boolean namesATool(List<String> arguments) {
        return !arguments.isEmpty() && List.of("check", "restore").contains(arguments.getFirst());
    }

    /**
     * Runs the tool that the first argument names. Returns false if {@code check} found a problem
     * that remains.
     */
    static boolean run(List<String> arguments, Environment environment, Consumer<String> report)
            throws SettingsException, IOException {
        ToolCommandLine tools = new ToolCommandLine(arguments);
        if (tools.rest.removeFirst().equals("check")) {
            boolean repair = tools.rest.remove("--repair");
            Settings settings = tools.settings();
            if (!ClusterModule.isNodeDirectory(settings)) {
                return new OfflineTools(settings, environment, report).check(repair);
            }
            try (var node =
                    new OfflineNodeTools(settings, environment, ClusterModule.load(), report)) {
                return node.check(repair);
            }
        }
        String until = tools.take("--until");
        String to = tools.take("--to");
        if (to == null) {
            throw usage("--to");
        }
        Path target = Path.of(to).toAbsolutePath().normalize();
        Settings settings = tools.settings();
        if (ClusterModule.isNodeDirectory(settings)) {
            if (until != null) {
                throw new SettingsException(
                        "--until",
                        "a node's log holds no times. Leave it out to restore all that the node"
                                + " has.");
            }
            try (var node =
                    new OfflineNodeTools(settings, environment, ClusterModule.load(), report)) {
                return node.restore(target);
            }
        } else if (until == null) {
            throw usage("--until");
        } else {
            new OfflineTools(settings, environment, report)
                    .restore(
                            until.strip().equalsIgnoreCase(LAST_FLUSH)
                                    ? null
                                    : time(until.strip(), ZoneId.systemDefault()),
                            target);
        }
        return true;
    }

    /** Reads an ISO 8601 time, with a T or a space and perhaps an offset, or a Unix time. */
    static Instant time(String text, ZoneId zone) throws SettingsException {
        if (text.matches("\\d{9,14}(\\.\\d*)?")) {
            BigDecimal number = new BigDecimal(text);
            return Instant.ofEpochMilli(
                    (number.longValue() < FIRST_MILLIS ? number.movePointRight(3) : number)
                            .longValue());
        }
        String iso =
                text.toUpperCase(Locale.ROOT)
                        .replaceFirst("(?<=^\\d{4}-\\d\\d-\\d\\d)\\s+", "T")
                        .replaceAll("\\s", "")
                        .replace(',', '.')
                        .replaceFirst("UTC$", "Z")
                        .replaceFirst("(?<=[+-]\\d\\d)(\\d\\d)$", ":$1");
        try {
            TemporalAccessor parsed =
                    DateTimeFormatter.ISO_DATE_TIME.parseBest(
                            iso, OffsetDateTime::from, LocalDateTime::from);
            Instant time =
                    parsed instanceof LocalDateTime local
                            ? local.atZone(zone).toInstant()
                            : Instant.from(parsed);
            return Instant.ofEpochMilli(time.toEpochMilli());
        } catch (DateTimeException | ArithmeticException e) {
            throw new SettingsException(
                    "--until",
                    "expected a time such as 2027-03-01T14:05:00Z, \"2027-03-01 14:05\" (local),"
                            + " Unix seconds or milliseconds, or "
                            + LAST_FLUSH);
        }
    }

    /** Removes a flag and returns its value, or null if the flag is absent. */
    private @Nullable String take(String flag) throws SettingsException {
        for (int i = 0; i < rest.size(); i++) {
            if (rest.get(i).startsWith(flag + "=")) {
                return rest.remove(i).substring(flag.length() + 1);
            } else if (rest.get(i).equals(flag)
                    && i + 1 < rest.size()
                    && !rest.get(i + 1).startsWith("--")) {
                rest.remove(i);
                return rest.remove(i);
            }
        }
        if (rest.contains(flag)) {
            throw usage(flag);
        }
        return null;
    }

    private Settings settings() throws SettingsException, IOException {
        if (rest.isEmpty() || rest.getFirst().startsWith("-")) {
            throw usage("DIR");
        }
        String directory = rest.removeFirst();
        if (!rest.isEmpty() && !rest.getFirst().startsWith("--")) {
            throw new SettingsException(
                    rest.getFirst(), "this argument is not expected. Usage:\n" + USAGE.strip());
        }
        rest.addAll(List.of("--dir", directory));
        return CommandLine.parse(rest);
    }

    private static SettingsException usage(String missing) {
        return new SettingsException(missing, "it is missing. Usage:\n" + USAGE.strip());
    }
}
