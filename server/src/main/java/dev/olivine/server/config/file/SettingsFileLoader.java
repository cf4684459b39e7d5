package dev.olivine.server.config.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.server.config.Directive;
import dev.olivine.server.config.value.SettingsException;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Reads a settings file of either syntax, with each included file in the place of its include. */
final class SettingsFileLoader {
    static final int MAX_FILE_BYTES = 1 << 20;
    static final int MAX_DEPTH = 8;
    static final int MAX_FILES = 256;

    private static final Path WORKING_DIRECTORY = Path.of("");

    private final Directive.DirectiveSink sink;
    private final Deque<Path> reading = new ArrayDeque<>();
    private int filesRead;
    private @Nullable Path stream;

    SettingsFileLoader(Directive.DirectiveSink sink) {
        this.sink = sink;
    }

    static Path path(String text, String place) throws SettingsException {
        try {
            return Path.of(text);
        } catch (InvalidPathException e) {
            throw new SettingsException(place, "not a valid path: " + e.getReason());
        }
    }

    void load(Path file) throws SettingsException {
        try {
            load(file, text(file, bytes(file)));
        } catch (IOException e) {
            throw new SettingsException(cannotRead(file, e));
        }
    }

    /** Returns a file that was read and that another process could not read again, or null. */
    @Nullable Path stream() {
        return stream;
    }

    void acceptFlag(Directive flag) throws SettingsException {
        accept(flag, List.of(WORKING_DIRECTORY));
    }

    /** Reads a text as if it were in the file. */
    void load(Path file, String text) throws SettingsException {
        Path beside = file.resolveSibling("");
        if (!Files.isRegularFile(file)
                || file.startsWith("/dev/stdin")
                || file.startsWith("/dev/fd")
                || file.startsWith("/proc")) {
            stream = file;
        }
        reading.push(file);
        if (HoconSyntax.isUsedIn(text)) {
            new HoconSyntax(file, text).read(directive -> accept(directive, List.of(beside)));
        } else {
            // Redis looks in the working directory, so a file from Redis must find the same files.
            List<Path> bases = List.of(WORKING_DIRECTORY, beside);
            RedisSyntax.read(file, text, directive -> accept(directive, bases));
        }
        reading.pop();
    }

    static byte[] bytes(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(MAX_FILE_BYTES + 1);
        }
    }

    static String text(Path file, byte[] bytes) throws SettingsException {
        if (bytes.length > MAX_FILE_BYTES) {
            throw new SettingsException(file.toString(), "larger than the limit of 1 MiB");
        }
        String text = new String(bytes, UTF_8);
        if (text.indexOf('\0') >= 0) {
            throw new SettingsException(file.toString(), "not UTF-8 text; save it as UTF-8");
        }
        return text.replaceFirst("^\uFEFF", "").replaceAll("\r\n?", "\n");
    }

    private void accept(Directive directive, List<Path> bases) throws SettingsException {
        if (!directive.name().equals("include") || directive.isUnset()) {
            sink.accept(directive);
            return;
        }
        Path target = path(directive.onlyWord(), directive.place());
        try {
            for (Path file : find(target, bases)) {
                include(file, directive);
            }
        } catch (IOException e) {
            throw directive.error(cannotRead(target, e));
        }
    }

    /** A pattern may match nothing, as in an empty conf.d, but a plain name must exist. */
    private static List<Path> find(Path target, List<Path> bases) throws IOException {
        for (Path base : bases) {
            List<Path> files = PathWildcards.expand(base, target, MAX_FILES);
            if (!files.isEmpty()) {
                return files;
            }
        }
        return PathWildcards.occurIn(target) ? List.of() : List.of(bases.getLast().resolve(target));
    }

    private void include(Path file, Directive include) throws SettingsException {
        try {
            for (Path outer : reading) {
                if (Files.isSameFile(outer, file)) {
                    throw include.error(file + " includes itself");
                }
            }
            if (reading.size() > MAX_DEPTH) {
                throw include.error("includes nest more than " + MAX_DEPTH + " deep");
            }
            if (++filesRead > MAX_FILES) {
                throw include.error("more than " + MAX_FILES + " files are included");
            }
            load(file, text(file, bytes(file)));
        } catch (IOException e) {
            throw include.error(cannotRead(file, e));
        }
    }

    private static String cannotRead(Path file, IOException e) {
        String why =
                switch (e) {
                    case NoSuchFileException _ -> "no such file";
                    case AccessDeniedException _ -> "permission denied";
                    default -> String.valueOf(e.getMessage());
                };
        return "cannot read " + file + ": " + why;
    }
}
