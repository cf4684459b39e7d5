package dev.olivine.server.commands.strings;

import org.jspecify.annotations.Nullable;

import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/**
 * Passes working memory from one run of a command to the next. For a command that streams through
 * long strings, clearing and collecting new arrays would take as long as its work does.
 *
 * <p>It holds the buffer weakly, so that the memory need not be counted. Threads may share it: one
 * that finds the buffer in use, or collected, makes another.
 */
public final class SpareBuffer<T> {
    private final Supplier<T> factory;
    private final AtomicReference<@Nullable WeakReference<T>> spare = new AtomicReference<>();

    public SpareBuffer(Supplier<T> factory) {
        this.factory = factory;
    }

    public T take() {
        WeakReference<T> earlier = spare.getAndSet(null);
        T buffer = earlier == null ? null : earlier.get();
        return buffer == null ? factory.get() : buffer;
    }

    /** Takes back a buffer of which nothing is in use any more, not even by the unit's effects. */
    public void give(T buffer) {
        spare.setRelease(new WeakReference<>(buffer));
    }
}
