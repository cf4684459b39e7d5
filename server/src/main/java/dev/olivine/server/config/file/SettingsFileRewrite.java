package dev.olivine.server.config.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.olivine.server.config.Directive;
import dev.olivine.server.config.Setting;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.file.SettingsDocument.Line;
import dev.olivine.server.config.value.SettingsException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Implements CONFIG REWRITE: edits a settings file to match the running server.
 *
 * <p>The file is loaded as it would be at startup, and only the settings that then differ from the
 * server's are edited. A value that comes from the environment or from an included file is
 * therefore not copied in. The edited text is loaded in the same way, and is written only if it
 * yields the server's settings.
 */
public final class SettingsFileRewrite {
    /** In HOCON, one edit can change the settings that refer to it. */
    private static final int MAX_PASSES = 4;

    private static final String BYTE_ORDER_MARK = "\u00EF\u00BB\u00BF";

    private final Path file;
    private final Settings wanted;
    private final SettingsDocument document;

    private SettingsFileRewrite(Path file, Settings wanted, SettingsDocument document) {
        this.file = file;
        this.wanted = wanted;
        this.document = document;
    }

    /**
     * Rewrites a file. Calls must not run concurrently.
     *
     * @param directives for each directive that is not a setting, such as "user", the values that
     *     replace all of its lines
     */
    public static void rewrite(Path file, Settings live, Map<String, List<String>> directives)
            throws IOException, SettingsException {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new SettingsException(file.toString(), "not a regular file");
        }
        byte[] before = Files.exists(file) ? SettingsFileLoader.bytes(file) : new byte[0];
        SettingsDocument document =
                new SettingsDocument(file, SettingsFileLoader.text(file, before));
        SettingsFileRewrite rewrite = new SettingsFileRewrite(file, live.with(List.of()), document);
        for (Map.Entry<String, List<String>> directive : directives.entrySet()) {
            rewrite.replaceAll(directive.getKey(), directive.getValue());
        }
        rewrite.editUntilEqual();
        byte[] after = encodeLike(before, document.text());
        if (after.length > SettingsFileLoader.MAX_FILE_BYTES) {
            throw new SettingsException(file.toString(), "it would pass the limit of 1 MiB");
        } else if (!Arrays.equals(before, after)) {
            OperatorFile.replace(file, after, document.hasNewPasswords());
        }
    }

    private void replaceAll(String name, List<String> values) throws SettingsException {
        read(
                directive -> {
                    if (directive.name().equals(name)
                            && !directive.place().startsWith(file + ":")) {
                        throw directive.error(
                                "'" + name + "' has changed, but is in an included file");
                    }
                });
        document.replace(
                List.of(name), values.stream().map(text -> new Line(name, text, true)).toList());
    }

    private void editUntilEqual() throws SettingsException {
        for (Line line : differences()) {
            // An earlier edit may have settled it: appendonly decides what an unset save means.
            if (!differences().contains(line)) {
                continue;
            }
            Setting<?> setting = SettingCatalog.find(line.name());
            List<String> aliases = setting == null ? List.of() : setting.aliases();
            // Drop the line, because Redis and Valkey cannot read "replicaof" with an empty value.
            boolean absent = setting != null && wanted.get(setting).equals(Optional.empty());
            document.replace(
                    Stream.concat(Stream.of(line.name()), aliases.stream()).toList(),
                    absent ? List.of() : List.of(line));
        }
        for (int pass = 1; ; pass++) {
            List<Line> overridden = differences();
            if (overridden.isEmpty()) {
                return;
            } else if (pass == MAX_PASSES) {
                throw new SettingsException(
                        file.toString(), "cannot express '" + overridden.getFirst().name() + "'");
            }
            for (Line line : overridden) {
                if (line.name().equals(SettingCatalog.PERSISTENCE.save.name())
                        && !line.value().isEmpty()) {
                    document.append(List.of(new Line(line.name(), "", true))); // Its lines add up.
                }
                document.append(List.of(line));
            }
        }
    }

    private List<Line> differences() throws SettingsException {
        SettingsBuilder builder = new SettingsBuilder();
        read(builder::apply);
        Settings found = builder.buildUnchecked(file);
        List<Line> lines = new ArrayList<>();
        for (Setting<?> setting : SettingCatalog.all()) {
            Line line = line(setting, wanted);
            if (!line.equals(line(setting, found))) {
                lines.add(line);
            }
        }
        for (String name : wanted.ignored()) {
            String value = Directive.normalizeSpaces(String.valueOf(wanted.showIgnored(name)));
            if (!value.equals(found.showIgnored(name))) {
                lines.add(new Line(name, value, false));
            }
        }
        return lines;
    }

    private void read(Directive.DirectiveSink sink) throws SettingsException {
        new SettingsFileLoader(sink).load(file, document.text());
    }

    private static <T> Line line(Setting<T> setting, Settings settings) {
        T value = settings.get(setting);
        String text = setting.asWritten(value);
        boolean manyWords = setting.type.manyWords();
        return new Line(
                setting.name(),
                manyWords ? Directive.normalizeSpaces(text) : text,
                manyWords && !(value instanceof String));
    }

    /**
     * Encodes the text and restores what reading it lost: the byte order mark, CRLF line ends, and
     * comments that are not UTF-8.
     */
    private static byte[] encodeLike(byte[] original, String text) {
        String raw = new String(original, ISO_8859_1);
        Map<String, String> rawLines = new HashMap<>();
        raw.lines()
                .forEach(line -> rawLines.put(new String(line.getBytes(ISO_8859_1), UTF_8), line));
        String lines =
                Arrays.stream(text.split("\n", -1))
                        .map(
                                line ->
                                        rawLines.getOrDefault(
                                                line, new String(line.getBytes(UTF_8), ISO_8859_1)))
                        .collect(joining(raw.contains("\r\n") ? "\r\n" : "\n"));
        return ((raw.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "") + lines)
                .getBytes(ISO_8859_1);
    }
}
