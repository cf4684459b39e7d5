package dev.olivine.server.config.file;

import static java.util.stream.Collectors.joining;

import com.typesafe.config.ConfigUtil;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.value.SettingsException;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The text of a settings file in either syntax. Edits leave the comments and all other lines as
 * they were.
 */
final class SettingsDocument {
    private static final String HEADING = "# Added by CONFIG REWRITE\n";
    private static final Pattern BARE_IN_HOCON = Pattern.compile("[a-z][a-z-]*|[0-9]+([mg]b)?");
    private static final Pattern BARE_IN_REDIS = Pattern.compile("[!#-&(-<>-~]+");

    /** A name with one value, which may be a list of words. */
    record Line(String name, String value, boolean manyWords) {}

    private final Path file;
    private final boolean isHocon;
    private final StringBuilder text;
    private boolean hasNewPasswords;

    SettingsDocument(Path file, String text) {
        this.file = file;
        this.isHocon = HoconSyntax.isUsedIn(text);
        this.text = new StringBuilder(text);
    }

    String text() {
        return text.toString();
    }

    /** Whether an edit has written a password or a user. */
    boolean hasNewPasswords() {
        return hasNewPasswords;
    }

    /** Puts lines in place of the first field that has one of these names, and drops the others. */
    void replace(List<String> names, List<Line> lines) throws SettingsException {
        List<DirectiveSpan> fields =
                (isHocon ? readHocon().fields() : RedisSyntax.fields(text()))
                        .stream().filter(field -> names.contains(field.name())).toList();
        if (fields.isEmpty()) {
            append(lines);
        }
        for (DirectiveSpan field : fields.reversed()) {
            if (field.equals(fields.getFirst()) && !lines.isEmpty()) {
                text.replace(field.start(), field.end(), print(lines));
            } else {
                remove(field);
            }
        }
    }

    /** Adds lines after all the others, includes too. */
    void append(List<Line> lines) throws SettingsException {
        if (!lines.isEmpty()) {
            int end = isHocon ? readHocon().end() : text.length();
            String newLine = end == 0 || text.charAt(end - 1) == '\n' ? "" : "\n";
            String heading = text.indexOf(HEADING) >= 0 ? "" : "\n" + HEADING;
            text.insert(end, newLine + heading + print(lines) + "\n");
        }
    }

    private HoconSyntax readHocon() throws SettingsException {
        HoconSyntax syntax = new HoconSyntax(file, text());
        syntax.read(_ -> {});
        return syntax;
    }

    private void remove(DirectiveSpan field) {
        text.delete(field.start(), field.end());
        int from = text.lastIndexOf("\n", field.start() - 1) + 1;
        int newLine = text.indexOf("\n", from);
        int to = newLine < 0 ? text.length() : newLine + 1;
        if (text.substring(from, to).matches("[\\s,]*")) {
            text.delete(from, to);
        }
    }

    private String print(List<Line> lines) {
        hasNewPasswords |=
                lines.stream()
                        .anyMatch(
                                line ->
                                        SettingCatalog.holdsPassword(line.name())
                                                && !line.value().isEmpty());
        return lines.stream()
                .map(line -> line.name() + (isHocon ? " = " + inHocon(line) : " " + inRedis(line)))
                .collect(joining("\n"));
    }

    private static String inHocon(Line line) {
        boolean bare =
                BARE_IN_HOCON.matcher(line.value()).matches()
                        && !line.value().equals("null")
                        && !SettingCatalog.isPassword(line.name());
        String text = bare ? line.value() : ConfigUtil.quoteString(line.value());
        // Escape "${", because HoconSyntax refuses a quoted password that looks like a variable.
        return SettingCatalog.holdsPassword(line.name()) ? text.replace("${", "\\u0024{") : text;
    }

    private static String inRedis(Line line) {
        List<String> words =
                line.manyWords() ? List.of(line.value().split(" ", -1)) : List.of(line.value());
        return words.stream()
                .map(word -> isBare(word, line) ? word : quote(word))
                .collect(joining(" "));
    }

    /**
     * Whether a word can be written without quotes. It cannot if its line would make the file look
     * like HOCON.
     */
    private static boolean isBare(String word, Line line) {
        return BARE_IN_REDIS.matcher(word).matches()
                && !SettingCatalog.isPassword(line.name())
                && !HoconSyntax.isUsedIn(line.name() + " " + word);
    }

    private static String quote(String word) {
        StringBuilder quoted = new StringBuilder("\"");
        for (int i = 0; i < word.length(); i++) {
            char c = word.charAt(i);
            if (c < ' ') {
                quoted.append("\\x%02x".formatted((int) c));
            } else {
                quoted.append(c == '"' || c == '\\' ? "\\" : "").append(c);
            }
        }
        return quoted.append('"').toString();
    }
}
