package dev.olivine.server.commands.info;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;

/** Olivine's own version, as the build recorded it. */
public final class BuildVersion {
    public static final String OLIVINE = read();

    private BuildVersion() {}

    private static String read() {
        try (InputStream in =
                Objects.requireNonNull(BuildVersion.class.getResourceAsStream("version.txt"))) {
            return new String(in.readAllBytes(), UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
