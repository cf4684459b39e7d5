package dev.olivine.persistence.aof;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.protocol.InlineSyntax;
import dev.olivine.protocol.ProtocolException;

import org.jspecify.annotations.Nullable;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Redis 7's list of the files that make up the log: a base, then increments in order. Olivine's own
 * has a base and at least one increment. Another server's may lack either.
 */
record Manifest(@Nullable ManifestPart base, List<ManifestPart> increments) {
    static final int MAX_BYTES = 1024 * 1024;

    private static final Pattern LINE =
            Pattern.compile(
                    "file\n([^/\n]+)\nseq\n(\\d{1,18})\ntype\n([bih])(\n.*)?", Pattern.DOTALL);

    /** One file, by its name in the log's directory. */
    record ManifestPart(String name, long sequence) {
        private String line(char type) {
            return "file %s seq %s type %s\n"
                    .formatted(InlineSyntax.quote(name.getBytes(UTF_8)), sequence, type);
        }
    }

    static Manifest parse(Path file, byte[] bytes) throws DataException {
        List<ManifestPart> bases = new ArrayList<>();
        List<ManifestPart> increments = new ArrayList<>();
        for (int start = 0, end; start < bytes.length; start = end + 1) {
            end = start;
            while (end < bytes.length && bytes[end] != '\n') {
                end++;
            }
            String words = bytes[start] == '#' ? "" : words(file, bytes, start, end);
            Matcher line = LINE.matcher(words);
            if (line.matches()) {
                ManifestPart part = new ManifestPart(line.group(1), Long.parseLong(line.group(2)));
                switch (line.group(3)) {
                    case "b" -> bases.add(part);
                    case "i" -> increments.add(part);
                    default -> {} // History: a file that a rewrite has replaced.
                }
            } else if (!words.isEmpty()) {
                throw DataException.unreadable(file, start, "expected \"file NAME seq N type T\"");
            }
        }
        if (bases.size() > 1 || (bases.isEmpty() && increments.isEmpty())) {
            throw DataException.unreadable(
                    file, bytes.length, "it must list a file, and at most one base");
        }
        return new Manifest(bases.isEmpty() ? null : bases.getFirst(), List.copyOf(increments));
    }

    /** Splits a line into its words, and joins them with newlines for {@link #LINE} to match. */
    private static String words(Path file, byte[] bytes, int start, int end) throws DataException {
        try {
            return InlineSyntax.split(bytes, start, end).stream()
                    .map(word -> new String(word, UTF_8))
                    .collect(Collectors.joining("\n"));
        } catch (ProtocolException e) {
            throw DataException.unreadable(file, start, "a quote is not closed");
        }
    }

    byte[] toBytes() {
        StringBuilder text = new StringBuilder(base == null ? "" : base.line('b'));
        increments.forEach(increment -> text.append(increment.line('i')));
        return text.toString().getBytes(UTF_8);
    }

    Manifest plus(ManifestPart increment) {
        return new Manifest(
                base, Stream.concat(increments.stream(), Stream.of(increment)).toList());
    }

    /** Returns a manifest that lists only the first files of this one. */
    Manifest first(int count) {
        return new Manifest(base, increments.subList(0, base == null ? count : count - 1));
    }

    String baseName() {
        return Objects.requireNonNull(base).name();
    }

    long highestSequence() {
        return parts().mapToLong(ManifestPart::sequence).max().orElse(0);
    }

    Stream<String> names() {
        return parts().map(ManifestPart::name);
    }

    private Stream<ManifestPart> parts() {
        return Stream.concat(Stream.ofNullable(base), increments.stream());
    }
}
