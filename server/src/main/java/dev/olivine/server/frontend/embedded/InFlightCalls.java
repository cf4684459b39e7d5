package dev.olivine.server.frontend.embedded;

import org.jspecify.annotations.Nullable;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Counts the calls in flight, so that the server is never closed under one. */
final class InFlightCalls {
    /** The sign bit of the count. */
    private static final long SHUT = Long.MIN_VALUE;

    private final AtomicLong calls = new AtomicLong();
    private final CompletableFuture<Boolean> emptied = new CompletableFuture<>();
    private volatile @Nullable Throwable fault;

    <T extends @Nullable Object> T call(Supplier<T> work) {
        try {
            if (calls.incrementAndGet() < 0) {
                throw refusal();
            }
            T result = work.get();
            if (fault != null) {
                throw refusal(); // The result may come from a keyspace that is in doubt.
            }
            return result;
        } finally {
            if (calls.decrementAndGet() == SHUT) {
                emptied.complete(true);
            }
        }
    }

    /** Refuses later calls. */
    void shut() {
        if ((calls.getAndUpdate(count -> count | SHUT) & ~SHUT) == 0) {
            emptied.complete(true);
        }
    }

    /** Refuses later calls, and withholds the results of those in flight. */
    void abort(Throwable cause) {
        fault = cause;
        shut();
    }

    /** Waits, once the gate is shut, for the calls that passed it. */
    void awaitEmpty() {
        emptied.join();
    }

    private IllegalStateException refusal() {
        Throwable cause = fault;
        return cause == null
                ? new IllegalStateException("Olivine is closed, by close() or by SHUTDOWN")
                : new IllegalStateException(
                        "Olivine stopped after a fault. Open it again to load what was logged",
                        cause);
    }
}
