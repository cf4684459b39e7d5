package dev.olivine.server.commands.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toUnmodifiableMap;

import dev.olivine.server.dispatch.api.Command;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;

/**
 * The version that introduced a command, and its complexity. Only COMMAND DOCS needs them, so they
 * are kept in {@code command-facts.txt}, which is read at its first use.
 */
record CommandFacts(String since, String complexity) {
    private static final Map<String, CommandFacts> BY_NAME = read();

    /** Returns null for a command that is not listed, such as an extension's. */
    static @Nullable CommandFacts of(Command command) {
        return BY_NAME.get(command.name());
    }

    private static Map<String, CommandFacts> read() {
        try (InputStream in =
                Objects.requireNonNull(
                        CommandFacts.class.getResourceAsStream("command-facts.txt"))) {
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> line.split(" ", 3))
                    .collect(
                            toUnmodifiableMap(
                                    words -> words[0],
                                    words -> new CommandFacts(words[1], words[2])));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
