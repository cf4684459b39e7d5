package dev.olivine.server.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.olivine.server.settings.Document.Line;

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
 * Makes a settings file say what the server now has.
 *
 * <p>The file is read as a start would read it, and only settings that then differ are edited. So a
 * value from the environment or from an included file is not copied in. The new text is read in the
 * same way before it is written, and a text that gives other settings never is.
 */
public final class FileRewrite {
    /** In HOCON, one edit can change the settings that refer to it. */
    private static final int MAX_PASSES = 4;

    private static final String BYTE_ORDER_MARK = "\u00EF\u00BB\u00BF";

    private final Path file;
    private final Settings wanted;
    private final Document document;

    private FileRewrite(Path file, Settings wanted, Document document) {
        this.file = file;
        this.wanted = wanted;
        this.document = document;
    }

    /**
     * Rewrites a file. Callers must take turns.
     *
     * @param directives for names that are not settings, such as "user", the values that replace
     *     all of their lines
     */
    public static void rewrite(Path file, Settings live, Map<String, List<String>> directives)
            throws IOException, SettingsException {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new SettingsException(file.toString(), "not a regular file");
        }
        byte[] before = Files.exists(file) ? FileLoader.bytes(file) : new byte[0];
        Document document = new Document(file, FileLoader.text(file, before));
        FileRewrite rewrite = new FileRewrite(file, live.with(List.of()), document);
        for (Map.Entry<String, List<String>> directive : directives.entrySet()) {
            rewrite.replaceAll(directive.getKey(), directive.getValue());
        }
        rewrite.settle();
        byte[] after = inStyleOf(before, document.text());
        if (after.length > FileLoader.MAX_FILE_BYTES) {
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

    private void settle() throws SettingsException {
        for (Line line : differences()) {
            Setting<?> setting = Catalog.find(line.name());
            List<String> aliases = setting == null ? List.of() : setting.aliases();
            // No server reads "replicaof" with an empty value but this one.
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
                if (line.name().equals(Catalog.SAVE.name()) && !line.value().isEmpty()) {
                    document.append(List.of(new Line(line.name(), "", true))); // Its lines add up.
                }
                document.append(List.of(line));
            }
        }
    }

    private List<Line> differences() throws SettingsException {
        Draft draft = new Draft();
        read(draft::apply);
        Settings found = draft.soFar(file);
        List<Line> lines = new ArrayList<>();
        for (Setting<?> setting : Catalog.all()) {
            Line line = line(setting, wanted);
            if (!line.equals(line(setting, found))) {
                lines.add(line);
            }
        }
        for (String knob : wanted.ignored()) {
            String value = Directive.spaced(String.valueOf(wanted.showIgnored(knob)));
            if (!value.equals(found.showIgnored(knob))) {
                lines.add(new Line(knob, value, false));
            }
        }
        return lines;
    }

    private void read(Directive.Sink sink) throws SettingsException {
        new FileLoader(sink).load(file, document.text());
    }

    private static <T> Line line(Setting<T> setting, Settings settings) {
        T value = settings.get(setting);
        String text = setting.asWritten(value);
        boolean manyWords = setting.type.manyWords();
        return new Line(
                setting.name(),
                manyWords ? Directive.spaced(text) : text,
                manyWords && !(value instanceof String));
    }

    /** Gives back what reading dropped: a byte order mark, line ends, comments not in UTF-8. */
    private static byte[] inStyleOf(byte[] original, String text) {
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
