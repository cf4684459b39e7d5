package dev.olivine.it.harness;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Runs I/O where a checked exception cannot be thrown, such as inside a stream or a condition. */
public final class Io {
    private Io() {}

    /** I/O with a result. */
    public interface Source<T> {
        T get() throws IOException;
    }

    /** I/O without a result. */
    public interface Action {
        void run() throws IOException;
    }

    public static <T> T get(Source<T> source) {
        try {
            return source.get();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void run(Action action) {
        try {
            action.run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
