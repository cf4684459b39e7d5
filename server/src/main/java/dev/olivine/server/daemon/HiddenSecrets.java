package dev.olivine.server.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The passwords that {@code hide-secrets.bash} removed from the arguments, so that {@code ps} does
 * not show them. An argument that ends in {@code (secret-N)} is a placeholder for line N of a pipe.
 * In those lines, line breaks and backslashes are escaped.
 */
final class HiddenSecrets {
    private static final String FILE_VARIABLE = "OLIVINE_SECRETS";
    private static final Pattern PLACEHOLDER =
            Pattern.compile("(?:--[\\w-]+=)?\\(secret-([1-9]\\d{0,8})\\)");

    private final byte[] content;
    private final List<String> lines;

    private HiddenSecrets(byte[] content) {
        this.content = content;
        this.lines = List.of(new String(content, UTF_8).split("\n", -1));
    }

    /** Reads what the launcher passed on, if anything. It is a pipe, so this works only once. */
    static HiddenSecrets read() throws IOException {
        String file = System.getenv(FILE_VARIABLE);
        return new HiddenSecrets(file == null ? new byte[0] : Files.readAllBytes(Path.of(file)));
    }

    /** Returns the arguments as the user typed them. */
    List<String> reveal(List<String> arguments) throws IOException {
        String[] typed = arguments.toArray(String[]::new);
        for (int i = 0; i < typed.length; i++) {
            Matcher placeholder = PLACEHOLDER.matcher(typed[i]);
            if (placeholder.matches()) {
                int line = Integer.parseInt(placeholder.group(1));
                if (line >= lines.size()) {
                    // A command copied from ps must not make the placeholder itself the password.
                    throw new IOException(
                            typed[i] + " is what ps shows for a password. Give the real one.");
                }
                typed[i] = lines.get(line - 1).translateEscapes();
            }
        }
        return List.of(typed);
    }

    /** Starts another daemon whose arguments have the same placeholders. */
    Process start(ProcessBuilder daemon) throws IOException {
        daemon.environment().put(FILE_VARIABLE, "/dev/stdin");
        Process process = daemon.start();
        try (OutputStream input = process.getOutputStream()) {
            input.write(content);
        }
        return process;
    }
}
