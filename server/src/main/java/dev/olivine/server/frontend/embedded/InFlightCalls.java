package dev.olivine.server.frontend.embedded;

import org.jspecify.annotations.Nullable;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Counts the embedded calls in flight, so that the server is never closed during one. */
final class InFlightCalls {
    /** The sign bit of {@link #calls}, which is set once new calls are refused. */
    private static final long REFUSING = Long.MIN_VALUE;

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
                throw refusal(); // After a fault, the result cannot be trusted.
            }
            return result;
        } finally {
            if (calls.decrementAndGet() == REFUSING) {
                emptied.complete(true);
            }
        }
    }

    /** Refuses later calls. */
    void refuseNewCalls() {
        if ((calls.getAndUpdate(count -> count | REFUSING) & ~REFUSING) == 0) {
            emptied.complete(true);
        }
    }

    /** Refuses later calls, and makes those in flight throw instead of returning a result. */
    void abort(Throwable cause) {
        fault = cause;
        refuseNewCalls();
    }

    /** Waits for the calls that began before {@link #refuseNewCalls}. */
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
