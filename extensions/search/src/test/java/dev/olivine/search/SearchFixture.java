package dev.olivine.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.Olivine;
import dev.olivine.OlivineException;
import dev.olivine.Session;
import dev.olivine.json.JsonExtension;
import dev.olivine.search.vector.VectorType;

import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** An embedded store with search and JSON, on a clock that the test moves. */
final class SearchFixture implements AutoCloseable {
    final AtomicLong nowMillis = new AtomicLong(1_000_000);
    final Olivine store;
    private final Session session;

    SearchFixture() {
        this(builder -> {});
    }

    SearchFixture(Consumer<Olivine.Builder> settings) {
        Olivine.Builder builder =
                Olivine.builder()
                        .extension(new JsonExtension())
                        .extension(new SearchExtension())
                        .clock(() -> Instant.ofEpochMilli(nowMillis.get()));
        settings.accept(builder);
        store = builder.start();
        session = store.session();
    }

    /** Runs the words of a line and then some more, and returns the reply or the error as text. */
    String call(String line, Object... more) {
        try {
            return String.valueOf(reply(line, more));
        } catch (OlivineException e) {
            return "-" + e.getMessage();
        }
    }

    Object reply(String line, Object... more) {
        String[] words = line.split(" ", -1);
        return session.executeText(
                words[0], Stream.concat(Stream.of(words).skip(1), Stream.of(more)).toArray());
    }

    /** Searches the index {@code idx}, with some options that are split at spaces. */
    String search(String query, String options) {
        return call(
                "FT.SEARCH idx",
                Stream.concat(Stream.of(query), Stream.of(options.split(" ", -1))).toArray());
    }

    /** Returns the keys that a query matches in the index {@code idx}, sorted. */
    List<String> keys(String query, int dialect) {
        List<?> reply =
                (List<?>)
                        reply(
                                "FT.SEARCH idx",
                                query,
                                "NOCONTENT",
                                "LIMIT",
                                0,
                                100_000,
                                "DIALECT",
                                dialect);
        assertThat(reply.getFirst()).isEqualTo(reply.size() - 1L);
        return reply.stream().skip(1).map(String::valueOf).sorted().toList();
    }

    List<String> keys(String query) {
        return keys(query, 2);
    }

    long usedMemory() {
        return Long.parseLong(
                call("INFO memory").replaceAll("(?s).*\\bused_memory:(\\d+).*", "$1"));
    }

    static byte[] vector(double... elements) {
        return VectorType.FLOAT32.encode(elements);
    }

    @Override
    public void close() {
        session.close();
        store.close();
    }
}
