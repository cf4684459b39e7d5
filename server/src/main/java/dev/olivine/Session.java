package dev.olivine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.server.frontend.embedded.ErrorReply;
import dev.olivine.server.frontend.embedded.LocalClient;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/**
 * A connection without a socket: it runs any command, and remembers SELECT, WATCH and MULTI until
 * it is closed. It needs no password. Calls from several threads run one at a time.
 */
public final class Session implements AutoCloseable {
    private final LocalClient client;

    Session(LocalClient client) {
        this.client = client;
    }

    /**
     * Runs a command, such as {@code execute("INCRBY", "visits", 5)}.
     *
     * @param arguments each a {@code byte[]}, a {@code String} or a {@code Number}
     * @return null for a nil, a {@code Long} for an integer, a {@code byte[]} for a string, a
     *     {@code String} for a status such as OK, or a {@code List} of these. A map is a list of
     *     keys and values in turns. In the reply to EXEC, a command that failed is an {@link
     *     OlivineException}.
     * @throws OlivineException if the reply is an error
     * @throws IllegalStateException if this session or its store is closed
     */
    public synchronized @Nullable Object execute(String command, Object... arguments) {
        return run(client::execute, command, arguments, false);
    }

    /** As {@link #execute}, but every string in the reply is a {@code String}, read as UTF-8. */
    public synchronized @Nullable Object executeText(String command, Object... arguments) {
        return run(client::execute, command, arguments, true);
    }

    /**
     * Drops any open transaction and watched keys. A command such as BLPOP that is waiting on
     * another thread throws {@code IllegalStateException}. A second call does nothing.
     */
    @Override
    public void close() {
        client.stopWaiting();
        synchronized (this) {
            client.close();
        }
    }

    /** Runs a command whose reply is an integer. */
    long integer(String command, Object... arguments) {
        return (Long) Objects.requireNonNull(execute(command, arguments));
    }

    /** Encodes a command, has it executed, and converts its reply. */
    static @Nullable Object run(
            Function<List<byte[]>, @Nullable Object> execute,
            String command,
            Object[] arguments,
            boolean asText) {
        List<byte[]> words = new ArrayList<>(1 + arguments.length);
        words.add(command.getBytes(UTF_8));
        for (Object argument : arguments) {
            words.add(encode(argument));
        }
        Object reply = convert(execute.apply(words), asText);
        if (reply instanceof OlivineException error) {
            throw error;
        }
        return reply;
    }

    private static byte[] encode(Object argument) {
        return switch (Objects.requireNonNull(argument, "A key, value or argument is null")) {
            case byte[] bytes -> bytes;
            case CharSequence _, Number _ -> argument.toString().getBytes(UTF_8);
            default ->
                    throw new IllegalArgumentException(
                            "An argument must be a byte[], a String or a Number, not a "
                                    + argument.getClass().getName());
        };
    }

    private static @Nullable Object convert(@Nullable Object reply, boolean asText) {
        if (reply instanceof ErrorReply error) {
            return new OlivineException(error.text());
        } else if (reply instanceof List<?> elements) {
            List<@Nullable Object> converted = new ArrayList<>(elements.size());
            for (Object element : elements) {
                converted.add(convert(element, asText));
            }
            return Collections.unmodifiableList(converted);
        }
        return asText && reply instanceof byte[] bytes ? new String(bytes, UTF_8) : reply;
    }
}
