package dev.olivine.server.config.file;

import dev.olivine.server.config.Directive;
import dev.olivine.server.config.value.SettingsException;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads redis.conf syntax: a name and its words on each line, and comments on lines of their own.
 */
final class RedisSyntax {
    private RedisSyntax() {}

    static void read(Path file, String text, Directive.DirectiveSink sink)
            throws SettingsException {
        List<String> lines = text.lines().map(String::trim).toList();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            if (isDirective(line)) {
                sink.accept(parse(line, file + ":" + (i + 1)));
            }
        }
    }

    /** Returns the position of each directive in a text whose lines end in LF. */
    static List<DirectiveSpan> fields(String text) throws SettingsException {
        List<DirectiveSpan> fields = new ArrayList<>();
        int lineStart = 0;
        int number = 0;
        for (String whole : text.split("\n", -1)) {
            String line = whole.trim();
            number++;
            if (isDirective(line)) {
                int start = lineStart + whole.indexOf(line);
                String name = parse(line, "line " + number).name();
                fields.add(new DirectiveSpan(name, start, start + line.length()));
            }
            lineStart += whole.length() + 1;
        }
        return fields;
    }

    private static boolean isDirective(String line) {
        return !line.isEmpty() && !line.startsWith("#");
    }

    private static Directive parse(String line, String place) throws SettingsException {
        List<String> words = Directive.split(line, place);
        boolean assignment = words.size() > 2 && words.get(1).equals("=");
        if (assignment || !words.getFirst().matches(Directive.NAME)) {
            throw new SettingsException(
                    place, "expected 'name value'; this file is read as redis.conf syntax");
        }
        return new Directive(place, words.getFirst(), words.subList(1, words.size()));
    }
}
