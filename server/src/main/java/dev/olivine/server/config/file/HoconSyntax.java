package dev.olivine.server.config.file;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import com.typesafe.config.ConfigValueType;

import dev.olivine.server.config.Directive;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.value.SettingType;
import dev.olivine.server.config.value.SettingsException;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a settings file in HOCON.
 *
 * <p>This class splits the text into fields itself, and uses Typesafe Config only to parse each
 * field's value. Given the whole file, that library would merge repeated {@code save} lines, lose
 * the order of names that differ in case, skip a missing include or fetch one from a URL, and
 * silently read {@code a#b} as {@code a}.
 */
final class HoconSyntax {
    private static final int MAX_LIST_DEPTH = 2;

    private static final String QUOTED = "\"\"\"(?s:.*?)\"{3,}|\"(?:[^\"\\\\\n]|\\\\.)*+\"";
    private static final String SUBSTITUTION = "\\$\\{[^}\n]*+}";
    private static final Pattern TOKEN =
            Pattern.compile(
                    "(?d)" + QUOTED + "|" + SUBSTITUTION + "|(?<comment>(?:#|//).*)|(?s:.)");
    private static final Pattern DELIMITED =
            Pattern.compile("(?:" + QUOTED + "|" + SUBSTITUTION + ")");
    private static final Pattern QUOTED_VARIABLE = Pattern.compile("\"" + SUBSTITUTION + "\"");
    private static final Pattern FIELD =
            Pattern.compile("(?s)(\"?)(" + Directive.NAME + ")\\1\\h*[=:](.*)");
    private static final Pattern INCLUDE =
            Pattern.compile("(?i)include\\h+(?:required\\(\\h*)?(?:file\\(\\h*)?(\".*\")[\\h)]*");

    /** Lines that could be of either syntax, such as a password that begins with "=". */
    private static final Pattern AMBIGUOUS_LINE =
            Pattern.compile("(?is)|#.*|include\\h+\".*|[\\w-]+pass\\h+[=:][^\\h\"].*");

    /**
     * Matches the start of a line that can only be HOCON. The lookahead for a second colon excludes
     * {@code bind ::1}.
     */
    private static final Pattern HOCON_LINE_START =
            Pattern.compile(
                    "(?i)\\{|//|include\\h+\\w+\\(|\"?"
                            + Directive.NAME
                            + "\"?\\h*(?:=|:(?!:)|\\{(?:\\h|$))");

    private final Path file;
    private final String text;
    private final List<DirectiveSpan> fields = new ArrayList<>();
    private Config earlierFields = ConfigFactory.empty();
    private int end;

    // The offsets of the field being read, without surrounding space. fieldStart is -1 between
    // fields.
    private int fieldStart = -1;
    private int fieldEnd;

    HoconSyntax(Path file, String text) {
        this.file = file;
        this.text = text;
        this.end = text.length();
    }

    /** Whether the first line that only one of the two syntaxes allows is HOCON. */
    static boolean isUsedIn(String text) {
        return text.lines()
                .map(HoconSyntax::trim)
                .filter(line -> !AMBIGUOUS_LINE.matcher(line).matches())
                .limit(1)
                .anyMatch(line -> HOCON_LINE_START.matcher(line).lookingAt());
    }

    /** The assignments that {@link #read} found. */
    List<DirectiveSpan> fields() {
        return fields;
    }

    /**
     * Returns the offset at which to append a field: that of the closing brace, or else the end of
     * the text.
     */
    int end() {
        return end;
    }

    void read(Directive.DirectiveSink sink) throws SettingsException {
        StringBuilder field = new StringBuilder();
        int line = 1;
        int fieldLine = 1;
        int listDepth = 0;
        int rootBraces = 0;
        for (Matcher tokens = TOKEN.matcher(text + "\n"); tokens.find(); ) {
            String token = tokens.group();
            boolean comment = tokens.group("comment") != null;
            fieldLine = field.isEmpty() ? line : fieldLine;
            line += (int) token.chars().filter(c -> c == '\n').count();
            String place = file + ":" + fieldLine;
            if (comment) {
                checkCommentIsSeparate(field, place);
            }
            if (token.equals("{")) {
                if (rootBraces++ > 0 || !trim(field).isEmpty()) {
                    throw new SettingsException(
                            place,
                            "settings do not nest in { }; put a value with braces in double"
                                    + " quotes");
                }
            } else if (listDepth == 0 && (comment || List.of("\n", ",", "}").contains(token))) {
                readField(trim(field), token.equals("\n"), place, sink);
                field.setLength(0);
                fieldStart = -1;
                if (token.equals("}") && rootBraces-- == 0) {
                    throw invalid(place);
                }
                end = token.equals("}") ? tokens.start() : end;
            } else if (!comment) {
                listDepth += token.equals("[") ? 1 : token.equals("]") ? -1 : 0;
                field.append(token);
                if (!isSpace(token.charAt(0))) {
                    fieldStart = fieldStart < 0 ? tokens.start() : fieldStart;
                    fieldEnd = tokens.end();
                }
                checkLimits(field, listDepth, place);
            }
        }
        if (listDepth != 0 || rootBraces != 0) {
            throw new SettingsException(file + ":" + fieldLine, "a bracket is not closed");
        }
    }

    private static void checkLimits(CharSequence field, int listDepth, String place)
            throws SettingsException {
        if (listDepth < 0) {
            throw invalid(place);
        }
        if (listDepth > MAX_LIST_DEPTH) {
            throw new SettingsException(place, "lists nest more than " + MAX_LIST_DEPTH + " deep");
        }
        if (field.length() > SettingType.MAX_VALUE_LENGTH) {
            throw new SettingsException(
                    place,
                    "a setting is over " + SettingType.MAX_VALUE_LENGTH + " characters long");
        }
    }

    private static void checkCommentIsSeparate(CharSequence field, String place)
            throws SettingsException {
        if (!field.isEmpty() && " \t\n\"[],}".indexOf(field.charAt(field.length() - 1)) < 0) {
            throw new SettingsException(
                    place,
                    "# or // would cut this value short; put the value in double quotes, or a space"
                            + " before a comment");
        }
    }

    private void readField(
            String field, boolean endsLine, String place, Directive.DirectiveSink sink)
            throws SettingsException {
        if (field.isEmpty()) {
            return;
        }
        Matcher include = INCLUDE.matcher(field);
        Matcher assignment = FIELD.matcher(field);
        if (include.matches()) {
            readValue("include", include.group(1), place, sink);
        } else if (assignment.matches()) {
            String name = assignment.group(2).toLowerCase(Locale.ROOT);
            String source = trim(assignment.group(3));
            fields.add(new DirectiveSpan(name, fieldStart, fieldEnd));
            if (SettingCatalog.holdsPassword(name)) {
                checkPassword(source, endsLine, place);
            }
            readValue(name, source, place, sink);
        } else {
            throw new SettingsException(
                    place,
                    "expected 'name = value' or 'include \"file\"'; this file is read as"
                            + " HOCON");
        }
    }

    /** Refuses an unquoted password unless HOCON would read everything after the "=" literally. */
    private static void checkPassword(String source, boolean endsLine, String place)
            throws SettingsException {
        if (QUOTED_VARIABLE.matcher(source).matches()) {
            throw new SettingsException(
                    place,
                    "in quotes, ${...} would itself be the password; remove the quotes to read the"
                            + " variable, or write the $ as \\u0024");
        }
        boolean verbatim = endsLine && source.chars().noneMatch(c -> "\"[$".indexOf(c) >= 0);
        if (!verbatim && !DELIMITED.matcher(source).matches()) {
            throw new SettingsException(
                    place,
                    "part of the password could be read as a comment or syntax; put it in double"
                            + " quotes");
        }
    }

    private void readValue(String name, String source, String place, Directive.DirectiveSink sink)
            throws SettingsException {
        if (source.isEmpty()) {
            throw new SettingsException(
                    place, "'" + name + "' needs a value; \"\" is the empty one");
        }
        if ("'‘“".indexOf(source.charAt(0)) >= 0) {
            throw new SettingsException(
                    place, "HOCON quotes a value with plain double quotes only");
        }
        // No setting's name has a space, so no substitution can mean this key.
        String key = "the value";
        List<String> words = new ArrayList<>();
        boolean fromVariable;
        try {
            Config field = ConfigFactory.parseString(key + " = " + source);
            fromVariable = !field.isResolved();
            ConfigValue value = field.withFallback(earlierFields).resolve().root().get(key);
            if (value == null) {
                sink.accept(new Directive(place, name, List.of(), true));
                return;
            }
            addWords(value, words, place);
            if (fromVariable && words.isEmpty()) {
                words.add(""); // A list of unset variables is empty, rather than unset.
            }
        } catch (ConfigException.UnresolvedSubstitution _) {
            throw new SettingsException(
                    place, "${...} names neither an earlier setting nor an environment variable");
        } catch (ConfigException _) {
            // The library's message quotes the text, which may be a password under a mistyped name.
            throw invalid(place);
        }
        String joined = String.join(" ", words);
        checkLimits(joined, 0, place);
        sink.accept(new Directive(place, name, words, fromVariable));
        earlierFields =
                earlierFields
                        .root()
                        .withValue(name, ConfigValueFactory.fromAnyRef(joined))
                        .toConfig();
    }

    private static void addWords(ConfigValue value, List<String> words, String place)
            throws SettingsException {
        if (value instanceof ConfigList list) {
            for (ConfigValue element : list) {
                addWords(element, words, place);
            }
        } else if (value.valueType() == ConfigValueType.NULL) {
            throw new SettingsException(
                    place, "null is not a value; put it in double quotes if it is text");
        } else {
            // Unlike unwrapped(), getString keeps the spelling of 007 and 1e3.
            words.add(value.atKey("word").getString("word"));
        }
    }

    /** HOCON's white space includes the no-break spaces that String.strip leaves. */
    private static String trim(CharSequence text) {
        int from = 0;
        int to = text.length();
        while (from < to && isSpace(text.charAt(from))) {
            from++;
        }
        while (from < to && isSpace(text.charAt(to - 1))) {
            to--;
        }
        return text.subSequence(from, to).toString();
    }

    private static boolean isSpace(char c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c);
    }

    private static SettingsException invalid(String place) {
        return new SettingsException(
                place,
                "not valid HOCON; put a value with punctuation such as : * @ in double quotes, and"
                        + " write \\\" and \\\\ inside them");
    }
}
